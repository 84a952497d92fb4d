package manifest

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprint/reprint/storage"
)

// longestIndex is ample for the manifest.json of any bucket.
const longestIndex = 64 << 20

// inventoryIndex is the manifest.json that names the CSV files of an S3 Inventory.
type inventoryIndex struct {
	FileFormat string `json:"fileFormat"`
	FileSchema string `json:"fileSchema"`
	Files      []struct {
		Key string `json:"key"`
	} `json:"files"`
}

func isInventoryIndex(head []line) bool {
	return startsObject(head[0]) && slices.ContainsFunc(head, func(l line) bool { return strings.Contains(l.text, `"sourceBucket"`) })
}

// isInventory knows an inventory's CSV, which has no header, by the bucket in its first field.
func (r *reader) isInventory(first string) bool {
	fields, _ := newCSV(strings.NewReader(first), ',').Read() // Other text need not parse.
	return len(fields) >= 2 && r.From.Bucket != "" && fields[0] == r.From.Bucket &&
		!slices.ContainsFunc(fields, func(name string) bool { return sameName(name, r.FileColumn) })
}

func (r *reader) readInventoryIndex(ctx context.Context, text *lines) error {
	var content []byte
	for next, ok := text.next(); ok && len(content) < longestIndex; next, ok = text.next() {
		content = append(content, next...)
	}
	var index inventoryIndex
	if err := json.Unmarshal(content, &index); err != nil {
		return mistakeAt(0, "this is not an inventory's whole manifest.json: %w", err)
	}
	if index.FileFormat != "CSV" {
		return mistakeAt(0, "this inventory is in %q; have S3 write it as CSV", index.FileFormat)
	}
	schema := strings.Split(strings.ReplaceAll(index.FileSchema, " ", ""), ",")
	for _, part := range index.Files {
		file := storage.Location{Bucket: r.File.Bucket, Prefix: part.Key}
		if file.Bucket == "" { // A copy of the inventory's folder keeps data beside the dated folders.
			file = storage.Location{Dir: filepath.Join(filepath.Dir(r.File.Dir), "..", "data", path.Base(part.Key))}
		}
		if err := r.withLines(ctx, file, func(text *lines) error { return r.readInventory(text, schema) }); err != nil {
			return err
		}
	}
	return nil
}

// readInventory takes the current objects under From. Without a schema, a record whose
// fourth and fifth fields are booleans is of a bucket with versions.
func (r *reader) readInventory(text *lines, schema []string) error {
	if len(r.Columns) > 0 {
		return mistakeAt(0, "the job needs the column %q, and an inventory gives only keys", r.Columns[0])
	}
	prefix := r.From.Prefix
	if prefix != "" {
		prefix += "/"
	}
	hasVersions := schema == nil || slices.Contains(schema, "IsDeleteMarker")
	isBool := func(field string) bool { return strings.EqualFold(field, "true") || strings.EqualFold(field, "false") }
	values := make([]string, 1)
	return eachRecord(text, ',', func(number int, record []string) error {
		if len(record) < 2 {
			return mistakeAt(number, "an inventory's row starts with a bucket and a key, and this one has one field")
		}
		if r.From.Bucket != "" && record[0] != r.From.Bucket {
			return mistakeAt(number, "this row is of the bucket %q, and from is %s", record[0], r.From)
		}
		if hasVersions && len(record) >= 5 && isBool(record[3]) && isBool(record[4]) &&
			(strings.EqualFold(record[3], "false") || strings.EqualFold(record[4], "true")) {
			return nil
		}
		key, err := url.QueryUnescape(record[1])
		if err != nil {
			return mistakeAt(number, "the key is not URL-encoded, as an inventory's are: %w", err)
		}
		var under bool
		if values[0], under = strings.CutPrefix(key, prefix); !under || values[0] == "" {
			return nil
		}
		return r.emit(values)
	})
}
