// Package page writes plans and statuses as HTML. Each page is one file with no script,
// and its policy forbids every request.
package page

import (
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/reprint/reprint/internal/peek"
	"github.com/reprint/reprint/internal/plan"
	"github.com/reprint/reprint/internal/report"
)

//go:embed templates
var templates embed.FS

// Heading says what a page is about.
type Heading struct {
	Job, From, To string
	At            time.Time
}

// Plan writes a plan that was made with its pictures.
func Plan(w io.Writer, heading Heading, p *plan.Plan) error { return write(w, "plan", heading, p) }

func write[T any](w io.Writer, kind string, heading Heading, body T) error {
	t, err := template.New("frame.html").Funcs(template.FuncMap{
		"comma": humanize.Comma, "bytes": report.Bytes, "duration": report.Duration, "meanBytes": plan.MeanBytes,
		"name": name, "reason": reason, "source": source, "change": change, "clock": clock,
	}).ParseFS(templates, "templates/frame.html", "templates/style.css", "templates/"+kind+".html")
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		Kind string
		Heading
		Body T
	}{kind, heading, body})
}

// name spells out what a browser would hide, or would let turn the text around it.
func name(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

// reason leaves out the key, which has a column of its own.
func reason(key, text string) string { return strings.TrimPrefix(text, strconv.Quote(key)+": ") }

func source(picture peek.Picture) template.URL {
	//nolint:gosec // The type is one of imageops' raster formats, and the rest is base64.
	return template.URL("data:" + picture.Format.ContentType() + ";base64," + base64.StdEncoding.EncodeToString(picture.Data))
}

// change is the growth from one size to another, such as "−12%", or empty if either is unknown.
func change(before, after int64) string {
	if before == 0 || after == 0 {
		return ""
	}
	percent := strconv.FormatFloat(100*float64(after-before)/float64(before), 'f', 0, 64)
	switch digits, less := strings.CutPrefix(percent, "-"); {
	case digits == "0":
		return "±0%"
	case less:
		return "−" + digits + "%"
	}
	return "+" + percent + "%"
}

func clock(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04 MST") }
