// Package progress shows a command's log and live figures on standard error.
package progress

import (
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/lmittmann/tint"
	"golang.org/x/term"
)

// Display is standard error, shared by the log and the progress bar.
type Display struct {
	Log *slog.Logger

	out      io.Writer
	json     bool
	terminal bool

	mu    sync.Mutex
	above io.Writer // where lines go, which is above the bar while there is one
}

// New returns a display that logs lines for people, or JSON objects.
func New(out io.Writer, json bool) *Display {
	d := &Display{out: out, above: out, json: json}
	if json {
		d.Log = slog.New(slog.NewJSONHandler(d, nil))
		return d
	}
	if file, ok := out.(*os.File); ok {
		d.terminal = term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	}
	d.Log = slog.New(tint.NewTextHandler(d, &tint.Options{TimeFormat: time.TimeOnly, NoColor: !d.terminal || os.Getenv("NO_COLOR") != ""}))
	return d
}

// Write writes whole lines without disturbing the bar.
func (d *Display) Write(lines []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.above != d.out { // An echoed ^C shifts the bar, which would leave its start on the line.
		_, _ = io.WriteString(d.above, "\r\x1b[K") // The next write reports any failure.
	}
	return d.above.Write(lines)
}

func (d *Display) writeTo(above io.Writer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.above = above
}

// Say prints a closing text as it is, or as one record of a JSON log.
func (d *Display) Say(text string) { d.say(d.Log.Info, text) }

// Fail is Say for the error that ends a command.
func (d *Display) Fail(text string) { d.say(d.Log.Error, text) }

func (d *Display) say(log func(string, ...any), text string) {
	if d.json {
		log(text)
		return
	}
	_, _ = io.WriteString(d, text+"\n") // There is nowhere left to report a failure.
}
