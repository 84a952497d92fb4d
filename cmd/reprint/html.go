package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/page"
)

// addHTML adds --html. It takes only a page's name, so that a slip cannot overwrite the job file or an image.
func addHTML(flags *pflag.FlagSet, path *string, usage string) {
	flags.Func("html", usage, func(text string) error {
		if ext := strings.ToLower(filepath.Ext(text)); ext != ".html" && ext != ".htm" {
			return errors.New("name the page to write, ending in .html")
		}
		if _, err := os.Stat(filepath.Dir(text)); err != nil {
			return fmt.Errorf("its folder cannot be used: %w", err)
		}
		*path = text
		return nil
	})
}

// writePage does nothing if path is empty.
func (a *app) writePage(path string, j *job.Job, render func(io.Writer, page.Heading) error) error {
	if path == "" {
		return nil
	}
	var html bytes.Buffer
	if err := render(&html, page.Heading{Job: j.Name, From: j.From.String(), To: j.To.String(), At: time.Now()}); err != nil {
		return err
	}
	if err := os.WriteFile(path, html.Bytes(), 0o600); err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	a.display.Say("Wrote " + path + ".")
	return nil
}
