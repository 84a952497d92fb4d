// Package layout holds, as data, where upload libraries keep their files and how they name them.
package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprint/reprint/internal/suggest"
)

// Layout is one library's conventions. Its texts may hold <model>, <models>, <table>,
// <attachment> and <attachments>, which Build fills in.
type Layout struct {
	Name string
	// Library is the name that people know it by.
	Library string
	// Table and Column are where the library keeps a file's name. An empty Table has no convention.
	Table, Column string
	Files         Files
	// Original and Version are key templates. A layout has either these or a Path for both.
	Original, Version string
	Path              string
	// UsualPaths are paths that applications often set in place of the default.
	UsualPaths []string
	// HashData is what {hash} signs, in a layout whose paths may be written with :tokens.
	HashData string
	// SpellsFormat is set where a converted version's extension is its format as the application spells it.
	SpellsFormat bool
	// KeepsExt is set where any other version has the original's extension, even one that is no web format.
	KeepsExt bool
	// Format is that of a version that names none.
	Format string
	// ACL is what the library gives its uploads unless told otherwise.
	ACL string
	// WriteBack tells the application of new versions, where it must be told. It
	// may hold <table>, <id> and <column>, which WriteBackFor fills in.
	WriteBack string
}

// All lists the layouts.
func All() []Layout {
	return []Layout{
		{
			Name: "carrierwave", Library: "CarrierWave", Table: "<table>", Column: "<attachment>", Files: FileList,
			Original: "uploads/<model>/<attachment>/{id}/{file}", Version: "{dir}/{version}_{stem}{ext}",
			SpellsFormat: true, KeepsExt: true, ACL: "public-read",
		},
		{
			Name: "paperclip", Library: "Paperclip", Table: "<table>", Column: "<attachment>_file_name",
			Path: ":class/:attachment/:id_partition/:style/:filename",
			UsualPaths: []string{
				"system/:class/:attachment/:id_partition/:style/:filename",
				":class/:attachment/:id/:style/:filename",
				":attachment/:id/:style/:filename",
				":attachment/:id/:style.:extension",
			},
			HashData:     ":class/:attachment/:id/:style/:updated_at",
			SpellsFormat: true, KeepsExt: true, ACL: "public-read",
		},
		{
			Name: "shrine", Library: "Shrine", Table: "<table>", Column: "<attachment>_data", Files: ShrineData,
			Original: "{file}", Version: "{dir}/{stem}-{version}{ext}",
			WriteBack: `UPDATE <table> SET <column> = jsonb_set(<column>::jsonb, '{derivatives}',
  coalesce(nullif(<column>::jsonb -> 'derivatives', 'null'), '{}') || (
    SELECT jsonb_object_agg(made.key, jsonb_build_object(
      'id', made.value -> 'key',
      'storage', <column>::jsonb -> 'storage',
      'metadata', jsonb_build_object(
        'filename', regexp_replace(made.value ->> 'key', '^.*/', ''),
        'size', made.value -> 'bytes', 'mime_type', made.value -> 'type',
        'width', made.value -> 'width', 'height', made.value -> 'height')))
    FROM jsonb_each(@versions) AS made))
WHERE <id> = @id`,
		},
		{
			Name: "spatie", Library: "Spatie Laravel Medialibrary", Table: "media", Column: "file_name",
			Original: "{id}/{file}", Version: "{dir}/conversions/{stem}-{version}{ext}",
			SpellsFormat: true, Format: "jpg",
			// PHP writes an empty map as [].
			WriteBack: `UPDATE <table> SET generated_conversions =
  CASE jsonb_typeof(generated_conversions::jsonb) WHEN 'object' THEN generated_conversions::jsonb ELSE '{}' END
  || (SELECT jsonb_object_agg(made.key, true) FROM jsonb_each(@versions) AS made)
WHERE <id> = @id`,
		},
		{
			Name: "stdimage", Library: "django-stdimage", Column: "<attachment>",
			Original: "{file}", Version: "{dir}/{stem}.{version}{ext}",
			SpellsFormat: true, KeepsExt: true,
		},
		{
			// By default Waffle gives every version one key, so each application has a path of its own.
			Name: "waffle", Library: "Waffle", Table: "<table>", Column: "<attachment>", Files: WaffleName,
			UsualPaths: []string{
				"uploads/<model>/<attachments>/{id}/{version}{ext}",
				"uploads/<models>/<attachments>/{id}/{version}{ext}",
				"uploads/<models>/<attachments>/{id}/{version}_{stem}{ext}",
				"uploads/<attachments>/{id}/{version}{ext}",
				"uploads/{id}_{version}_{stem}{ext}",
				"uploads/{version}_{stem}{ext}",
			},
			SpellsFormat: true, KeepsExt: true,
		},
	}
}

// Names lists the layouts' names.
func Names() []string {
	var names []string
	for _, l := range All() {
		names = append(names, l.Name)
	}
	return names
}

// Find returns the layout of a name, in any letter case.
func Find(name string) (Layout, error) {
	all := All()
	if i := slices.IndexFunc(all, func(l Layout) bool { return strings.EqualFold(l.Name, name) }); i >= 0 {
		return all[i], nil
	}
	return Layout{}, fmt.Errorf("there is no layout %q; %s. For Active Storage, imagekit and sorl, see docs/frameworks.md", name, suggest.Nearest(name, Names()))
}
