package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/discover"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/storage"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [JOB.yaml] --from PLACE",
		Short: "Write a job file from an application's database and files",
		Long: `Find the table, the keys and the existing versions by testing guesses against what is stored, and
write them to a new job file, job.yaml by default. The database and the files are only read.`,
		Example: "  reprint init --from s3://photos\n  reprint init avatars.yaml --from public --table users --column avatar",
		Args:    cobra.MaximumNArgs(1),
	}
	var options discover.Options
	flags := command.Flags()
	from := flags.String("from", "", "`PLACE` of the application's files: s3://bucket[/prefix] or a folder")
	flags.StringVar(&options.Postgres, "postgres", "", "`ADDRESS` of its database, or none (default: $"+discover.DatabaseVariable+")")
	flags.StringVar(&options.Table, "table", "", "look only in this `TABLE`")
	flags.StringVar(&options.Column, "column", "", "look only in this `COLUMN`")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		path := cmp.Or(strings.Join(args, ""), "job.yaml")
		if options.From, err = storage.ParseLocation(*from); err != nil {
			return job.Mistake("--from", "%w", err)
		}
		if err := checkNewJobFile(path); err != nil {
			return err
		}
		options.Log, options.Environ = a.display.Log, os.Environ()
		if options.Postgres = cmp.Or(options.Postgres, os.Getenv(discover.DatabaseVariable)); options.Postgres == "none" {
			options.Postgres = ""
		}
		if options.Postgres == "" && options.Table+options.Column != "" {
			return job.Mistake("--postgres", "--table and --column need a database; give its address, or set %s", discover.DatabaseVariable)
		}
		findings, err := discover.Explore(command.Context(), options)
		if err != nil {
			return err
		}
		if err := create(path, findings.JobFile(filepath.Dir(path))); err != nil {
			return err
		}
		if _, err := fmt.Fprint(a.stdout, findings); err != nil {
			return err
		}
		a.display.Say(afterInit(path, findings))
		return nil
	}
	return command
}

func checkNewJobFile(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".yaml" && ext != ".yml" {
		return job.Mistake("", "init's argument is the job file to write, ending in .yaml; places go in --from and --postgres")
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return job.Mistake(path, "it is already there, and init overwrites nothing; name another file, as in: reprint init other.yaml")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return job.Mistake(path, "its folder cannot be used: %w", err)
	}
	return nil
}

// create fails if the file exists.
func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // It holds no secret, and is meant to be shared.
	if err != nil {
		return fmt.Errorf("cannot write the job file: %w", err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func afterInit(path string, findings *discover.Findings) string {
	var text strings.Builder
	if len(findings.Others) > 0 {
		text.WriteString("The application has more images. For a job of their own, run init with another file's name and:\n")
	}
	for _, other := range findings.Others {
		text.WriteString("  " + shellquote.Join("--table", other.Table(), "--column", other.Column()) + "\n")
	}
	return text.String() + "Wrote " + path + ". See what it would do:  " + shellquote.Join("reprint", "plan", path, "--html", "plan.html")
}
