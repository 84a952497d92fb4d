package layout

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/reprint/reprint/internal/keys"
)

// Options are what one application tells a layout. They are the keys section of a job file.
type Options struct {
	// Model is a class name such as Admin::ProductImage, or its underscored form.
	Model, Attachment string
	// Path is one template for the original, as the version named original, and for the versions.
	Path string
	// Original and Version replace the layout's templates where they are not zero.
	Original, Version keys.Template
	// OldExtension keeps the original's extension on a converted version, as CarrierWave 2 does.
	OldExtension                     bool
	HashSecret, HashData, HashDigest string
}

// Scheme is a layout applied to one attachment.
type Scheme struct {
	Layout Layout
	// Table and Column are empty where the options do not tell.
	Table, Column string
	Original      keys.Template

	version      keys.Template
	versionHash  *keys.Hash
	oldExtension bool
}

// Build applies the layout. The zero Layout gives the default templates.
func (l Layout) Build(options Options) (Scheme, error) {
	names := namesOf(options)
	s := Scheme{Layout: l, oldExtension: options.OldExtension}
	s.Table, _ = names.fill(l.Table) // The job may name these itself.
	s.Column, _ = names.fill(l.Column)

	original, version, err := l.templates(options)
	if err != nil {
		return Scheme{}, err
	}
	if s.Original, err = choose(options.Original, original, names, keys.ParseOriginal); err != nil {
		return Scheme{}, err
	}
	if s.version, err = choose(options.Version, version, names, keys.ParseVersion); err != nil {
		return Scheme{}, err
	}
	return s, s.addHash(options, names)
}

func (l Layout) templates(options Options) (original, version string, err error) {
	switch path := cmp.Or(options.Path, l.Path); {
	case path != "":
		if original, version, err = l.splitPath(strings.TrimPrefix(path, "/")); err != nil {
			err = fmt.Errorf("keys.path: %w", err)
		}
		return original, version, err
	case l.Name == "":
		return keys.DefaultOriginal, keys.DefaultVersion, nil
	case l.Original == "" && (options.Original.String() == "" || options.Version.String() == ""):
		return "", "", errors.New("this layout needs keys.path, the storage_dir and filename of your definition, such as uploads/avatars/{id}/{version}_{stem}{ext}")
	}
	return l.Original, l.Version, nil
}

func choose(given keys.Template, own string, names names, parse func(string) (keys.Template, error)) (keys.Template, error) {
	if given.String() != "" {
		return given, nil
	}
	text, err := names.fill(own)
	if err != nil {
		return keys.Template{}, err
	}
	return parse(text)
}

// Version returns the template of one version. own is zero unless the version has a key of its
// own, and format is the version's format as the job spells it, if it has one.
func (s Scheme) Version(own keys.Template, format string) keys.Template {
	if own.String() == "" {
		own = s.version
	}
	rules := keys.Rules{Hash: s.versionHash}
	switch {
	case s.oldExtension, format == "" && s.Layout.KeepsExt:
		rules.KeepExt = true
	case format != "" && s.Layout.SpellsFormat:
		rules.Ext = "." + strings.ToLower(strings.TrimPrefix(format, "."))
	}
	return own.With(rules)
}

// WriteBackFor returns the layout's statement for a table and its columns, given as SQL.
func (l Layout) WriteBackFor(table, id, column string) string {
	return strings.NewReplacer("<table>", table, "<id>", id, "<column>", column).Replace(l.WriteBack)
}
