package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprint/reprint/storage"
)

var extensionPattern = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]{2,4}"?\s*$`)

// reader turns a manifest into entries: the file's name, and then the wanted columns, empty for NULL.
type reader struct {
	Options
	emit func(values []string) error
	// roots are the ways in which an entry may spell From before its key.
	roots []string
}

func (r *reader) read(ctx context.Context, file storage.Location) (format Format, err error) {
	r.roots = []string{"./", r.From.String() + "/"}
	if r.From.Dir != "" {
		absolute, err := filepath.Abs(r.From.Dir)
		if err != nil {
			return "", err
		}
		r.roots[1] = absolute + "/"
	}
	err = r.withLines(ctx, file, func(text *lines) (err error) {
		format, err = r.parse(ctx, text)
		return err
	})
	return format, err
}

// withLines opens a file for parse, and gives its errors their place.
func (r *reader) withLines(ctx context.Context, file storage.Location, parse func(*lines) error) error {
	opened, err := storage.Fetch(ctx, file, r.Storage)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, storage.ErrNotFound) {
		return &Error{File: file.String(), Err: errors.New("there is no such file; a path in rows.manifest starts from the job file's folder")}
	}
	if err != nil {
		return fmt.Errorf("rows.manifest: %w", err)
	}
	defer opened.Close()
	text, err := newLines(ctx, opened)
	if err != nil {
		return &Error{File: file.String(), Err: err}
	}
	err = parse(text)
	if text.err != nil {
		err = &Error{Line: text.number, Err: text.err} // What parse made of a part of the file is beside the point.
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if mistake, ok := errors.AsType[*Error](err); ok && mistake.File == "" {
		mistake.File = file.String()
	}
	return err
}

func mistakeAt(number int, format string, args ...any) error {
	return &Error{Line: number, Err: fmt.Errorf(format, args...)}
}

// parse goes by the first lines, unless the job names the format.
func (r *reader) parse(ctx context.Context, text *lines) (Format, error) {
	head := text.head()
	may := func(format Format) bool { return r.Format == "" || r.Format == format }
	switch {
	case len(head) == 0 || text.err != nil:
		return "", mistakeAt(0, "the manifest is empty; check the export that wrote it")
	case may(Inventory) && isInventoryIndex(head):
		return Inventory, r.readInventoryIndex(ctx, text)
	case r.Format == Inventory, may(Inventory) && r.isInventory(head[0].text):
		return Inventory, r.readInventory(text, nil)
	case r.Format != List && r.hasSuffix(".json", ".jsonl", ".ndjson") && strings.HasPrefix(strings.TrimSpace(head[0].text), "["):
		return "", mistakeAt(head[0].number, "this is a JSON array; give one object a line, as jq -c '.[]' writes them")
	}
	if found, ok := r.findHeader(head); ok && may(CSV) && !slices.ContainsFunc(head[:found.index+1], startsObject) {
		r.skipTitle(text, head, found.index)
		return CSV, r.readCSV(text, found.separator)
	}
	if first := slices.IndexFunc(head, startsObject); r.Format == JSONLines || may(JSONLines) && first >= 0 {
		r.skipTitle(text, head, max(first, 0))
		return JSONLines, r.readJSONLines(text)
	}
	if r.Format == CSV || r.Format == "" && (r.hasSuffix(".csv", ".tsv") || len(r.Columns) > 0) {
		return "", r.explainNoHeader(head)
	}
	if len(r.Columns) > 0 {
		return "", mistakeAt(0, "the job needs the column %q, and a list has only names; use a CSV or JSON Lines", r.Columns[0])
	}
	r.skipTitle(text, head, titleLength(head))
	return List, r.readList(text)
}

func (r *reader) hasSuffix(extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(strings.TrimSuffix(strings.ToLower(r.File.String()), ".gz")))
}

// skipTitle passes over what comes before one of the head's lines, and says so.
func (r *reader) skipTitle(text *lines, head []line, first int) {
	for _, title := range head[:first] {
		r.Log.Info(fmt.Sprintf("%s:%d: taking %.80q for a title", r.File, title.number, title.text))
	}
	text.skipTo(head[first].number)
}

// titleLength counts the lines of words before a list's first name with an extension.
func titleLength(head []line) int {
	for i, l := range head {
		if strings.HasPrefix(l.text, "# ") {
			continue
		}
		if extensionPattern.MatchString(l.text) {
			return i
		}
		if !strings.Contains(strings.TrimSpace(l.text), " ") {
			break
		}
	}
	return 0
}

func (r *reader) readList(text *lines) error {
	values := make([]string, 1)
	for name, ok := text.next(); ok; name, ok = text.next() {
		if isBlank(name) {
			continue
		}
		values[0] = strings.TrimSpace(name)
		if err := r.add(values); err != nil {
			return err
		}
	}
	return nil
}

// add passes over an entry that names no file.
func (r *reader) add(values []string) error {
	for _, root := range r.roots {
		values[0] = strings.TrimPrefix(values[0], root)
	}
	if values[0] == "" {
		return nil
	}
	if i := 1 + slices.Index(r.Columns, r.IDColumn); i > 0 && i < len(values) { // pandas writes 7.0 where a column has a gap.
		if whole, cut := strings.CutSuffix(values[i], ".0"); cut && strings.Trim(whole, "0123456789") == "" {
			values[i] = whole
		}
	}
	return r.emit(values)
}
