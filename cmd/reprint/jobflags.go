package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/machine"
)

// jobKey is the annotation that ties a flag to a key of the job file.
const jobKey = "job-key"

// jobFlags are the job file's argument and the flags that override it.
type jobFlags struct {
	flags *pflag.FlagSet
	sizes []string
	args  []string
}

// addJobFlags adds the flags that say which job is meant.
func addJobFlags(command *cobra.Command) *jobFlags {
	command.Args = cobra.MaximumNArgs(1)
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	f := &jobFlags{flags: command.Flags()}
	f.override("from", "from", "`PLACE` of the originals: s3://bucket[/prefix] or a folder")
	f.override("to", "to", "`PLACE` of the versions (default: the same as --from)")
	f.flags.StringArrayVar(&f.sizes, "size", nil, "a version to make, as `NAME=SPEC`[,option=value...]; may be repeated")
	f.flags.Bool("replace", false, "with no rows: files already at version keys are old versions, not originals")
	f.tie("replace", "replace")
	f.override("state", "state", "`WHERE` the checkpoint is kept: a Postgres address or a SQLite file")
	return f
}

// addTuning adds the flags of the commands that process images.
func (f *jobFlags) addTuning() *jobFlags {
	f.override("download-workers", "workers.download", "`COUNT` of downloads at once, or a range to tune within (default 8..256, or 2..256 from a folder)")
	f.override("process-workers", "workers.process", "`COUNT` of images processed at once (default: one for each CPU)")
	f.override("upload-workers", "workers.upload", "`COUNT` of uploads at once, or a range to tune within (default 8..256)")
	f.override("memory", "limits.memory", "`SIZE` of the budget for images in flight (default: half the machine's, up to 1GiB a CPU)")
	f.override("requests-per-second", "limits.requests_per_second", "cap on this process's requests to the stores, as a `RATE`")
	f.override("bytes-per-second", "limits.bytes_per_second", "cap on this process's transfers, as a `SIZE` such as 50MB")
	return f
}

func (f *jobFlags) override(name, key, usage string) {
	f.flags.String(name, "", usage)
	f.tie(name, key)
}

func (f *jobFlags) tie(name, key string) {
	f.flags.Lookup(name).Annotations = map[string][]string{jobKey: {key}}
}

// load reads the job, and holds the process to its memory budget.
func (f *jobFlags) load(args []string) (*job.Job, error) {
	overrides, path := job.Overrides{Sizes: f.sizes}, ""
	if f.args = args; len(args) > 0 {
		path = args[0]
	}
	f.flags.Visit(func(flag *pflag.Flag) {
		for _, key := range flag.Annotations[jobKey] {
			overrides.Settings = append(overrides.Settings, job.Setting{Flag: "--" + flag.Name, Key: key, Value: flag.Value.String()})
		}
	})
	j, err := job.Load(path, overrides, os.LookupEnv)
	if err != nil {
		return nil, err
	}
	machine.Fit(&j.Limits.Memory)
	return j, nil
}

// command spells another command on the same job, to suggest as the next step.
func (f *jobFlags) command(name string) string {
	words := append([]string{"reprint", name}, f.args...)
	for _, flag := range []string{"from", "to", "state"} {
		if f.flags.Changed(flag) {
			words = append(words, "--"+flag, hidePasswords(f.flags.Lookup(flag).Value.String()))
		}
	}
	for _, size := range f.sizes {
		words = append(words, "--size", size)
	}
	if replace, _ := f.flags.GetBool("replace"); replace {
		words = append(words, "--replace")
	}
	return shellquote.Join(words...)
}

// withState calls read with the job's state, which is nil if nothing has run. It needs no store.
func (a *app) withState(ctx context.Context, j *job.Job, read func(*db.State) error) (err error) {
	databases := catalog.NewDatabases(j, catalog.Options{Log: a.display.Log})
	defer func() { err = cmp.Or(err, databases.Close()) }()
	state, err := databases.State(ctx, db.ReadOnly)
	if err != nil && !errors.Is(err, db.ErrNoState) {
		return err
	}
	return read(state)
}
