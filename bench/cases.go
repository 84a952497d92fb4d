package main

import (
	"path/filepath"
	"slices"
)

// A benchCase is a folder of originals and the versions to make of each.
type benchCase struct {
	name, folder string
	sizes        []string // As --size takes them.
}

func listingRecipe() []string {
	return []string{"large=limit:1200x900", "card=fill:600x400", "thumb=fill:200x150"}
}

// cases gives the listing recipe on each folder, or the standard cases if there is none.
func cases(folders []string) []benchCase {
	if len(folders) == 0 {
		return []benchCase{
			{"camera", "../shared/images/camera", listingRecipe()},
			{"web", "../shared/images/web", listingRecipe()},
		}
	}
	var all []benchCase
	for _, folder := range folders {
		all = append(all, benchCase{filepath.Base(folder), folder, listingRecipe()})
	}
	return all
}

// A peer is a program that takes reprint's --from, --to and --size.
type peer struct {
	name           string
	setup, command []string
}

// peers gives reprint, against which ratios are taken, and then those of the others that are named.
func peers(names []string) []peer {
	others := []peer{
		{
			name:    "sharp",
			setup:   []string{"npm", "install", "--prefix", "bench/sharp", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"},
			command: []string{"node", "bench/sharp/resize.js"},
		},
		{
			name:    "imaging",
			setup:   []string{"go", "build", "-o", "bin/bench-imaging", "./bench/imaging"},
			command: []string{"bin/bench-imaging"},
		},
	}
	if len(names) > 0 {
		others = slices.DeleteFunc(others, func(p peer) bool { return !slices.Contains(names, p.name) })
	}
	return append([]peer{{name: "reprint", command: []string{"bin/reprint", "run"}}}, others...)
}
