package keys

import (
	"fmt"
	"strings"

	"github.com/reprint/reprint/imageops"
)

// Values are what one row gives to a template.
type Values struct {
	ID   string
	File string
	// Columns leaves out the ones that are NULL.
	Columns map[string]string
}

// Original returns the key of a row's original.
func (t Template) Original(row Values) (string, error) {
	return t.expand(row, derived{})
}

// Version returns the key of one version and the format to write there. format
// is the one that the job asks for, if any. An empty result means the original's own.
func (t Template) Version(row Values, original, version string, format imageops.Format) (string, imageops.Format, error) {
	d := derived{version: version}
	d.dir, d.name = splitDir(original)
	d.stem, d.ext = splitExt(d.name)
	own, isWeb := imageops.FormatOfExt(d.ext)
	switch {
	case t.rules.Ext != "":
		d.ext = t.rules.Ext
	case t.rules.KeepExt:
	case format != "" && format != own:
		d.ext = format.Ext()
	case !isWeb && len(d.ext) > 1:
		d.ext = imageops.JPEG.Ext()
	}
	key, err := t.expand(row, d)
	if err != nil || format != "" {
		return key, format, err
	}
	_, name := splitDir(key)
	if _, ext := splitExt(name); len(ext) > 1 {
		if format, isWeb = imageops.FormatOfExt(ext); !isWeb {
			format = imageops.JPEG
		}
	}
	return key, format, nil
}

// derived holds the placeholders that only a version's template has.
type derived struct{ version, dir, name, stem, ext string }

func (t Template) expand(row Values, d derived) (string, error) {
	var key strings.Builder
	key.Grow(len(t.text) + len(row.File) + len(d.dir) + len(row.ID))
	afterEmptyDir := false
	for _, p := range t.parts {
		if afterEmptyDir {
			p.literal = strings.TrimPrefix(p.literal, "/")
		}
		key.WriteString(p.literal)
		if p.field == "" {
			break
		}
		value, err := t.value(p.field, row, d)
		if err != nil {
			return "", err
		}
		for _, f := range p.filters {
			if value, err = f.apply(value); err != nil {
				return "", fmt.Errorf("{%s|%s}: %w", p.field, f.name, err)
			}
		}
		key.WriteString(value)
		afterEmptyDir = t.forVersion && p.field == fieldDir && value == ""
	}
	return key.String(), nil
}

func (t Template) value(field string, row Values, d derived) (string, error) {
	switch field {
	case fieldID:
		return row.ID, nil
	case fieldIDPartition:
		return partition(row.ID), nil
	case fieldFile:
		return row.File, nil
	}
	if t.forVersion {
		switch field {
		case fieldVersion:
			return d.version, nil
		case fieldDir:
			return d.dir, nil
		case fieldName:
			return d.name, nil
		case fieldStem:
			return d.stem, nil
		case fieldExt:
			return d.ext, nil
		}
	}
	if field == fieldHash && t.rules.Hash != nil {
		data, err := t.rules.Hash.Data.expand(row, d)
		return t.rules.Hash.sign(data), err
	}
	value, ok := row.Columns[field]
	if !ok {
		return "", fmt.Errorf("column %q is NULL or missing, so {%s} has no value; fill it in or leave the row out", field, field)
	}
	return value, nil
}

// partition is Paperclip's id_partition: a number padded to nine digits, or to
// twelve from a billion, in folders of three. Other ids give their first nine characters.
func partition(id string) string {
	width := 9
	if id != "" && strings.Trim(id, "0123456789") == "" {
		if len(id) > width {
			width = max(12, len(id))
		}
		id = strings.Repeat("0", width-len(id)) + id
	}
	letters := []rune(id)
	var folders []string
	for i := 0; i+3 <= min(width, len(letters)); i += 3 {
		folders = append(folders, string(letters[i:i+3]))
	}
	return strings.Join(folders, "/")
}

func splitDir(key string) (dir, name string) {
	slash := strings.LastIndexByte(key, '/')
	return key[:max(slash, 0)], key[slash+1:]
}

// splitExt counts a leading dot as part of the stem.
func splitExt(name string) (stem, ext string) {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot], name[dot:]
	}
	return name, ""
}
