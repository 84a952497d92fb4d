// Command reprint remakes the resized versions of every image that an application has stored.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprint/reprint/internal/job"
	"github.com/reprint/reprint/internal/progress"
)

// app is what every command shares.
type app struct {
	stdout  io.Writer
	display *progress.Display
	// parsed is set once the command line has been accepted.
	parsed bool
}

func main() {
	a := &app{stdout: os.Stdout, display: progress.New(os.Stderr, false)}
	ctx, interrupt := context.WithCancel(context.Background())
	go obeySignals(interrupt)
	err := a.root().ExecuteContext(ctx)
	os.Exit(a.exitStatus(ctx, err))
}

// echoTime covers a wrapper such as timeout, which signals both the process and its group.
const echoTime = 10 * time.Millisecond

// obeySignals drains on the first signal and exits on the second, which is as safe as any crash.
func obeySignals(interrupt func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	first := time.Now()
	interrupt()
	for range signals {
		if time.Since(first) > echoTime {
			break
		}
	}
	os.Exit(exitInterrupted)
}

func (a *app) root() *cobra.Command {
	var logFormat string
	root := &cobra.Command{
		Use:   "reprint",
		Short: "Remake the resized versions of every image that an application has stored",
		Long: `reprint reads the names of images from Postgres, a manifest or a listing, downloads the
originals from S3 or a folder, makes their versions and stores them. It resumes after any crash.

Exit status: 0 all done, 1 stopped by an error, 2 bad flags or job file,
3 finished with failed images, 130 interrupted.`,
		Example: `  reprint run --from photos --to out --size large=limit:1200x900 --size thumb=fill:200x150
  reprint run job.yaml`,
		Version:       release(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if logFormat != "text" && logFormat != "json" {
				return job.Mistake("--log-format", "%q must be text or json", logFormat)
			}
			a.display, a.parsed = progress.New(os.Stderr, logFormat == "json"), true
			return nil
		},
	}
	root.PersistentFlags().StringVar(&logFormat, "log-format", "text", "`FORMAT` of standard error: text or json")
	root.AddCommand(
		a.initCommand(),
		a.planCommand(),
		a.runCommand(),
		a.statusCommand(),
		a.failuresCommand(),
		a.retryCommand(),
		a.verifyCommand(),
		a.enqueueCommand(),
		a.workerCommand(),
		a.versionCommand(),
	)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	builtIn := map[string]string{"completion": "  reprint completion bash > ~/.local/share/bash-completion/completions/reprint", "help": "  reprint help run"}
	for _, command := range root.Commands() {
		command.Flags().SortFlags = false
		command.Example += builtIn[command.Name()]
	}
	return root
}
