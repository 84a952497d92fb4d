package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/imageops"
)

// version is set by the linker in a release.
var version string

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (a *app) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "version",
		Short:   "Show the version, and the codecs in use on this machine",
		Example: "  reprint version",
		Args:    cobra.NoArgs,
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(*cobra.Command, []string) error {
		var text strings.Builder
		fmt.Fprintf(&text, "reprint %s (%s, %s/%s)\n", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		libraries := map[string]string{}
		for _, codec := range imageops.Codecs() {
			if libraries[codec.Name] = codec.Library; codec.Slow {
				codec.Library += " (slower)"
			}
			fmt.Fprintf(&text, "  %-10s %s\n", codec.Name, codec.Library)
		}
		if *asJSON {
			return printJSON(a, struct {
				Version string            `json:"version"`
				Codecs  map[string]string `json:"codecs"`
			}{release(), libraries})
		}
		_, err := fmt.Fprint(a.stdout, text.String())
		return err
	}
	return command
}
