package job

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/storage"
)

// Overrides are the flags that change a job.
type Overrides struct {
	Settings []Setting
	// Sizes are NAME=SPEC[,option=value...]. Each adds a version or replaces the one of its name.
	Sizes []string
}

// Setting is a flag that stands for a key of the job file, such as workers.download.
type Setting struct{ Flag, Key, Value string }

// draft is a job while it is being read.
type draft struct {
	Job
	rows      Rows
	manifest  Manifest
	hasRows   bool
	keys      layout.Options
	writeBack string
	// folder is what relative paths start from: the job file's, or the current one for flags.
	folder string
	lookup func(name string) (string, bool)
	file   string
}

// Load reads the job file at path, or starts from nothing if path is empty, and
// applies the overrides. lookup gives the values of ${VARIABLES}. Every error is an *Error.
func Load(path string, overrides Overrides, lookup func(name string) (string, bool)) (*Job, error) {
	d := &draft{file: path, folder: filepath.Dir(path), lookup: lookup}
	if path != "" {
		d.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if err := d.readFile(); err != nil {
			return nil, at(path, err)
		}
	}
	d.folder = "."
	fileTo := cmp.Or(d.To, d.From)
	for _, setting := range overrides.Settings {
		set := d.schema().find(setting.Key).set
		if set == nil {
			return nil, Mistake(setting.Flag, "a job has no setting %s", setting.Key)
		}
		if err := set(setting.Value); err != nil {
			return nil, at(setting.Flag, err)
		}
		d.hasRows = d.hasRows || strings.HasPrefix(setting.Key, "rows.")
	}
	for _, size := range overrides.Sizes {
		if err := d.addSize(size); err != nil {
			return nil, at("--size "+size, err)
		}
	}
	if err := d.complete(); err != nil {
		return nil, at(path, err)
	}
	if d.WriteBack != nil && fileTo != (storage.Location{}) && fileTo != d.To {
		return nil, Mistake(path, "a flag sends the versions to %s, and write_back would tell the application that they are in %s; "+
			"for a trial elsewhere, use a job file without write_back", d.To, fileTo)
	}
	return &d.Job, nil
}

// complete fills in the defaults and checks what no single key can.
func (d *draft) complete() error {
	if d.From == (storage.Location{}) {
		return errors.New("say where the originals are, with from: in a job file or --from, such as s3://photos or a folder")
	}
	d.To = cmp.Or(d.To, d.From)
	if err := d.Upload.Validate(); err != nil {
		return err
	}
	if err := d.checkLayoutOptions(); err != nil {
		return err
	}
	scheme, err := d.Layout.Build(d.keys)
	if err != nil {
		return err
	}
	d.Original = scheme.Original
	if err := d.completeVersions(scheme); err != nil {
		return err
	}
	if !d.hasRows {
		return d.checkListing()
	}
	return d.completeRows(scheme)
}

func (d *draft) checkLayoutOptions() error {
	switch {
	case d.Layout.Name == "" && d.keys.Model+d.keys.Attachment != "":
		return errors.New("keys.model and keys.attachment need keys.layout: one of " + strings.Join(layout.Names(), ", "))
	case d.keys.Path != "" && d.keys.Original.String() != "" && d.keys.Version.String() != "":
		return errors.New("keys.path stands for both keys.original and keys.version, so remove it or them")
	}
	return nil
}
