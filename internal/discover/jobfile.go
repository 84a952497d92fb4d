package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/storage"
)

// jobFile is YAML with comments, which are most of what it is for.
type jobFile struct{ strings.Builder }

func (f *jobFile) line(format string, args ...any) { fmt.Fprintf(f, format+"\n", args...) }

// set writes an indented key, unless its value is empty.
func (f *jobFile) set(key, value, comment string) {
	if value == "" {
		return
	}
	if comment != "" {
		comment = "  # " + comment
	}
	f.line("  %s: %s%s", key, scalar(value), comment)
}

// scalar is a text as one line of YAML.
func scalar(text string) string {
	encoded, err := yaml.Marshal(text)
	if line := strings.TrimSuffix(string(encoded), "\n"); err == nil && !strings.Contains(line, "\n") {
		return line
	}
	return strconv.Quote(text)
}

// JobFile is the findings as the text of a job file in a folder.
func (f *Findings) JobFile(folder string) string {
	var out jobFile
	out.line("# Written by reprint init, from a sample. See what it would do with reprint plan.")
	if len(f.Doubts) > 0 {
		out.line("#\n# To check:")
	}
	for _, doubt := range f.Doubts {
		out.line("# - %s", strings.Join(strings.Fields(doubt), " "))
	}
	out.line("\n# Where the originals are. Versions go beside them, unless to names another place.")
	out.line("from: %s", scalar(f.source(folder).String()))
	a := f.Attachment
	if a != nil {
		f.writeRows(&out)
		a.writeKeys(&out)
	}
	f.writeVersions(&out)
	if a != nil && a.guess != nil && a.guess.layout.WriteBack != "" {
		out.line("\n# Tells %s of each row's new versions, by updating its table.\nwrite_back: layout", a.guess.layout.Library)
	}
	if len(f.Upload) > 0 {
		out.line("\n# What the existing versions have, so that new ones keep it.\nupload:")
	}
	for _, setting := range f.Upload {
		out.set(setting.Name, setting.Value, "")
	}
	return out.String()
}

// source is From with the prefix that was found. A relative path starts from the job file's folder.
func (f *Findings) source(folder string) storage.Location {
	from, prefix := f.From, ""
	if a := f.Attachment; a != nil && a.guess != nil {
		prefix = a.guess.prefix
	}
	if from.Bucket != "" {
		from.Prefix = strings.Trim(from.Prefix+"/"+prefix, "/")
		return from
	}
	if from.Dir = filepath.Join(from.Dir, prefix); folder != "." {
		if absolute, err := filepath.Abs(from.Dir); err == nil {
			from.Dir = absolute
		}
	}
	return from
}

func (f *Findings) writeRows(out *jobFile) {
	a := f.Attachment
	out.line("\n# The rows that name them. Add where: to take only some.\nrows:")
	out.set("postgres", f.database, "")
	out.set("table", a.table.Name, "")
	out.set("id", a.table.ID, "")
	out.set("file", a.name, "")
	if a.guess != nil && a.guess.layout.Name == "spatie" && slices.Contains(a.table.Texts, "mime_type") {
		out.set("where", "mime_type LIKE 'image/%' AND mime_type <> 'image/svg+xml'", "")
	}
}

func (a *Attachment) writeKeys(out *jobFile) {
	g := a.guess
	if g == nil {
		out.line("\n# Not worked out. An original's key may be made of {id}, {file} and any other column.\nkeys:")
		out.set("original", keys.DefaultOriginal, "such as uploads/{id}/{file}")
		out.set("version", keys.DefaultVersion, "")
		return
	}
	out.line("\n# %d of %d sampled originals are where this says, such as %q.\nkeys:", len(a.originals), len(a.rows), a.originals[0].Key[len(g.prefix):])
	out.set("layout", g.layout.Name, "")
	out.set("model", g.options.Model, "")
	out.set("attachment", g.options.Attachment, "")
	out.set("path", g.options.Path, "")
	out.set("original", g.options.Original.String(), "")
	out.set("version", g.options.Version.String(), "")
	if g.options.OldExtension {
		out.line("  force_extension: false  # converted versions keep the original's extension")
	}
}

func (f *Findings) writeVersions(out *jobFile) {
	var versions []*version
	if f.Attachment != nil {
		versions = f.Attachment.versions
	}
	if slices.ContainsFunc(versions, (*version).isUsable) {
		out.line("\n# The versions that exist, by their sizes. Edit a line to remake that version, or add one.")
		out.line("# Sizes do not show quality, gravity or a watermark, and cannot tell fill from pad.\nversions:")
	} else {
		out.line("\n# What to make: fit, limit, fill, thumbnail or pad, and a box.\nversions:")
		out.set("example", "fill:200x150", "") // Not thumb, which might replace a real version.
	}
	for _, v := range versions {
		key := scalar(v.name)
		if !v.isUsable() {
			key = "# " + key
		}
		out.set(key, v.spec(), v.evidence())
	}
}

// spec is the version's resize and options.
func (v *version) spec() string {
	spec := "limit:WxH"
	if v.measured > 0 {
		spec = v.resize.String()
	}
	if v.format != "" {
		spec += ",format=" + v.format
	}
	return spec
}

func (v *version) evidence() string {
	if v.measured == 0 {
		return "could not be measured"
	}
	return fmt.Sprintf("fits %d of %d sampled files", v.fits, v.measured)
}

// String is the findings as a person reads them.
func (f *Findings) String() string {
	var out jobFile
	if a := f.Attachment; a != nil && a.guess != nil {
		out.line("Found %s, with keys %s.", a, a.guess)
		out.line("  %d of %d sampled originals exist, such as %q", len(a.originals), len(a.rows), a.originals[0].Key)
		for _, v := range a.versions {
			out.line("  %s: %s (%s)", v.name, v.spec(), v.evidence())
		}
		for _, setting := range f.Upload {
			out.line("  upload.%s: %q", setting.Name, setting.Value)
		}
		out.line("")
	}
	if len(f.Doubts) > 0 {
		out.line("To check:\n  - %s\n", strings.Join(f.Doubts, "\n  - "))
	}
	return out.String()
}

func (g *guess) String() string {
	if g.layout.Name == "" {
		return "of no library that reprint knows"
	}
	return "as " + g.layout.Library + " makes them"
}
