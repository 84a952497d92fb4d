package main

import (
	"fmt"
	"path/filepath"
)

const sharedImages = "../shared/images"

// A benchCase is a folder of originals, the versions to make of each, and the peers that can make them.
type benchCase struct {
	name, folder string
	sizes        []string // As --size takes them.
	peers        []peer
}

func (c benchCase) programs() []peer { return append([]peer{reprint, api}, c.peers...) }

// listingRecipe adds options to each size.
func listingRecipe(options string) []string {
	return []string{"large=limit:1200x900" + options, "card=fill:600x400" + options, "thumb=fill:200x150" + options}
}

func folderCases(folders []string) []benchCase {
	var all []benchCase
	for _, folder := range folders {
		all = append(all, benchCase{filepath.Base(folder), folder, listingRecipe(""), []peer{libvips, sharp, imaging}})
	}
	return all
}

// standardCases finds the originals that inputs.js makes in the folder made.
func standardCases(made string) []benchCase {
	camera, web, both := filepath.Join(sharedImages, "camera"), filepath.Join(sharedImages, "web"), []peer{libvips, sharp}
	return append(folderCases([]string{camera, web}),
		benchCase{"progressive in", filepath.Join(made, "progressive-large"), listingRecipe(""), both},
		benchCase{"P3 in", filepath.Join(made, "p3-large"), listingRecipe(""), both},
		benchCase{"PNG in", filepath.Join(made, "png-large"), listingRecipe(",format=jpeg"), both},
		benchCase{"HEIC in", filepath.Join(made, "heic-large"), listingRecipe(""), []peer{libvips}},
		benchCase{"WebP out", web, listingRecipe(",format=webp"), both},
	)
}

// breadthCases has one peer to a case: sharp, or libvips for HEIC, which npm's sharp cannot read.
func breadthCases(made string) []benchCase {
	var ten []string
	for _, width := range []int{1600, 1200, 800, 480, 240} {
		ten = append(ten, fmt.Sprintf("w%d=limit:%[1]dx%[1]d", width), fmt.Sprintf("s%d=fill:%[1]dx%[1]d", width*2/5))
	}
	features := []struct {
		name, kind string
		sizes      []string
	}{
		{"thumbnails only", "jpeg", []string{"thumb=fill:200x150"}},
		{"ten versions", "jpeg", ten},
		{"rotated", "rotated", listingRecipe("")},
		{"progressive", "progressive", listingRecipe("")},
		{"Display P3", "p3", listingRecipe("")},
		{"CMYK", "cmyk", listingRecipe("")},
		{"PNG photograph", "png", listingRecipe(",format=png")},
		{"PNG screenshot", "screenshot", listingRecipe(",format=png")},
		{"animated GIF", "gif", []string{"card=limit:400x400,format=gif", "thumb=fill:120x90,format=gif"}},
		{"HEIC in", "heic", listingRecipe("")},
		{"WebP out", "jpeg", listingRecipe(",format=webp")},
		{"AVIF out", "jpeg", []string{"card=fill:600x400,format=avif", "thumb=fill:200x150,format=avif"}},
		{"watermark", "jpeg", listingRecipe(",watermark.image=" + filepath.Join(made, "watermark.png"))},
		{"smart crop", "jpeg", []string{"square=fill:400x400,gravity=smart", "banner=fill:600x200,gravity=smart"}},
		{"enlarging", "tiny", []string{"large=fit:2000x2000"}},
	}
	var all []benchCase
	for _, f := range features {
		other := sharp
		if f.kind == "heic" {
			other = libvips
		}
		for _, size := range []string{"small", "large"} {
			all = append(all, benchCase{f.name + ", " + size, filepath.Join(made, f.kind+"-"+size), f.sizes, []peer{other}})
		}
	}
	return all
}
