package main

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/job"
)

const (
	exitDone        = 0
	exitStopped     = 1
	exitUsage       = 2
	exitFailures    = 3
	exitInterrupted = 130
)

// errFailures ends a command that finished, and has already said which images are wrong.
var errFailures = errors.New("some images failed")

// A mistyped command line can put a database's address where an error repeats it.
var passwords = regexp.MustCompile(`(://?[^\s:/@]*:)\S+(@)|(password=)\S+`)

func (a *app) exitStatus(ctx context.Context, err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errFailures):
		return exitFailures
	case ctx.Err() != nil:
		return exitInterrupted
	}
	message := "reprint: " + hidePasswords(err.Error())
	if !a.parsed {
		message += "\nAdd --help to see the commands and flags."
	}
	a.display.Fail(message)
	_, badJob := errors.AsType[*job.Error](err)
	_, badRows := errors.AsType[*db.SetupError](err)
	if badJob || badRows || !a.parsed {
		return exitUsage
	}
	return exitStopped
}

func hidePasswords(text string) string { return passwords.ReplaceAllString(text, "$1$3***$2") }

// printJSON writes the one object of a command's standard output.
func printJSON[T any](a *app, value T) error { return json.NewEncoder(a.stdout).Encode(value) }
