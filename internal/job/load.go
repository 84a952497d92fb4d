package job

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/suggest"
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
	rows       Rows
	hasRows    bool
	versionKey keys.Template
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
	for _, setting := range overrides.Settings {
		if err := d.schema().find(setting.Key).set(setting.Value); err != nil {
			return nil, at(setting.Flag, err)
		}
	}
	for _, size := range overrides.Sizes {
		if err := d.addSize(size); err != nil {
			return nil, at("--size "+size, err)
		}
	}
	if err := d.complete(); err != nil {
		return nil, at(path, err)
	}
	return &d.Job, nil
}

// complete fills in the defaults and checks what no single key can.
func (d *draft) complete() (err error) {
	if d.From == (storage.Location{}) {
		return errors.New("say where the originals are, with from: in a job file or --from, such as s3://photos or a folder")
	}
	d.To = cmp.Or(d.To, d.From)
	if d.Original.String() == "" {
		d.Original, err = keys.ParseOriginal(keys.DefaultOriginal)
	}
	if err == nil && d.versionKey.String() == "" {
		d.versionKey, err = keys.ParseVersion(keys.DefaultVersion)
	}
	if err != nil {
		return err
	}
	for i := range d.Versions {
		if d.Versions[i].Key.String() == "" {
			d.Versions[i].Key = d.versionKey
		}
	}
	if err := d.Upload.Validate(); err != nil {
		return err
	}
	if !d.hasRows {
		return d.checkListing()
	}
	d.Rows = &d.rows
	d.rows.ID = cmp.Or(d.rows.ID, "id")
	d.rows.File = cmp.Or(d.rows.File, "file")
	d.rows.Columns = d.Columns()
	switch {
	case d.rows.Postgres == "":
		return errors.New("rows needs postgres, the database's address, such as postgres: ${DATABASE_URL}")
	case (d.rows.Table == "") == (d.rows.Query == ""):
		return errors.New("rows needs either table or query, and not both")
	}
	return nil
}

func (d *draft) checkListing() error {
	if d.Original.String() != keys.DefaultOriginal {
		return errors.New("keys.original needs rows to fill it in; to take the images under one prefix, add the prefix to from")
	}
	if columns := d.Columns(); len(columns) > 0 {
		return fmt.Errorf("{%s} would be a column, and the job has no rows; %s", columns[0], suggest.Nearest(columns[0], d.versionKey.BuiltIn()))
	}
	return nil
}
