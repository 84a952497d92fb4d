package job

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/manifest"
	"github.com/reprint/reprint/storage"
)

// field is one key of the job file. It has a value to set, keys of its own, or a reader.
type field struct {
	name string
	help string
	// choices are the values that it takes, where there are few.
	choices []string
	set     func(value string) error
	keys    section
	read    func(node *yaml.Node) error
}

type section []field

// find returns the field at a dotted path, or the zero field.
func (s section) find(path string) field {
	name, rest, nested := strings.Cut(path, ".")
	for _, f := range s {
		if f.name == name && nested {
			return f.keys.find(rest)
		}
		if f.name == name {
			return f
		}
	}
	return field{}
}

// schema lists every key of the job file, bound to where its value goes.
func (d *draft) schema() section {
	formats := []manifest.Format{manifest.List, manifest.CSV, manifest.JSONLines, manifest.Inventory}
	fileTypes := []layout.Files{layout.OneName, layout.FileList, layout.WaffleName, layout.ShrineData}
	return section{
		{name: "name", help: "Names the job's state. Default: the file's stem.", set: setText(&d.Name)},
		{name: "from", help: "Where the originals are: s3://bucket[/prefix] or a folder.", set: into(&d.From, d.parseLocation)},
		{name: "to", help: "Where the versions go. Default: the same as from.", set: into(&d.To, d.parseLocation)},
		{name: "rows", help: "Where the originals' names are. Leave it out to take every image under from.", keys: section{
			{name: "postgres", help: "The database's address, usually ${DATABASE_URL}.", set: setText(&d.rows.Postgres)},
			{name: "table", help: "A table or view, with its schema if need be.", set: setText(&d.rows.Table)},
			{name: "query", help: "A SELECT to read instead of a table.", set: setText(&d.rows.Query)},
			{name: "id", help: "A unique column: integer, uuid or text. Default: id.", set: setText(&d.rows.ID)},
			{name: "file", help: "The column with the file's name. Default: file.", set: setText(&d.rows.File)},
			{name: "where", help: "An SQL condition on the rows.", set: setText(&d.rows.Where)},
			{name: "manifest", help: "A list, CSV, JSON Lines or S3 Inventory to read instead of a database: a path or s3://bucket/key.", set: into(&d.manifest.File, d.parseLocation)},
			choice("format", "The manifest's format. Default: found from its content.", &d.manifest.Format, formats),
			choice("file_type", "How the file column holds names. Default: the layout's way, or name.", &d.rows.Files, fileTypes),
		}},
		{name: "keys", help: "Templates of the keys, relative to from and to.", keys: section{
			{name: "layout", help: "The upload library whose keys to follow.", choices: layout.Names(), set: into(&d.Layout, layout.Find)},
			{name: "model", help: "With a layout: the model's class, such as ProductImage.", set: setText(&d.keys.Model)},
			{name: "attachment", help: "With a layout: the name that the model gives the file.", set: setText(&d.keys.Attachment)},
			{name: "original", help: "Default: the layout's, or " + keys.DefaultOriginal, set: into(&d.keys.Original, keys.ParseOriginal)},
			{name: "version", help: "Default: the layout's, or " + keys.DefaultVersion, set: into(&d.keys.Version, keys.ParseVersion)},
			{name: "path", help: "One template for both, in which the original is the version named original.", set: setText(&d.keys.Path)},
			{name: "force_extension", help: "false keeps the original's extension on a converted version, as CarrierWave 2 does.", set: into(&d.keys.OldExtension, parseNot)},
			{name: "hash_secret", help: "Paperclip's hash_secret, usually a ${VARIABLE}.", set: setText(&d.keys.HashSecret)},
			{name: "hash_data", help: "Paperclip's hash_data. Default: :class/:attachment/:id/:style/:updated_at", set: setText(&d.keys.HashData)},
			{name: "hash_digest", help: "Paperclip's hash_digest. Default: SHA1.", set: setText(&d.keys.HashDigest)},
		}},
		{name: "versions", help: "What to make: a resize, or a resize with options, under each name.", read: d.readVersions},
		{name: "write_back", help: "An SQL statement to run for each finished row, or layout for the layout's own.", set: setText(&d.writeBack)},
		{name: "replace", help: "With no rows, or an inventory: files already at version keys are old versions, not originals.", set: into(&d.Replace, parseBool)},
		{name: "state", help: "A Postgres address or a SQLite file for the checkpoint.", set: into(&d.State, d.parseState)},
		{name: "workers", help: "Sizes of the stages' pools.", keys: section{
			{name: "download", help: "A count, or a range to tune within. Default: 8..256, or 2..256 from a folder.", set: into(&d.Workers.Download, parseWorkers)},
			{name: "process", help: "A count. Default: one for each CPU.", set: into(&d.Workers.Process, parseWorkerCount)},
			{name: "upload", help: "A count, or a range to tune within. Default: 8..256.", set: into(&d.Workers.Upload, parseWorkers)},
		}},
		{name: "upload", help: "Settings of every object written to S3.", keys: section{
			{name: "acl", help: "A canned ACL such as public-read, or none.", set: setText(&d.Upload.ACL)},
			{name: "cache_control", help: "The Cache-Control header, or none.", set: setText(&d.Upload.CacheControl)},
			{name: "storage_class", help: "Such as STANDARD_IA, or none.", set: setText(&d.Upload.StorageClass)},
			{name: "encryption", help: "AES256, aws:kms, aws:kms:dsse or none.", set: setText(&d.Upload.Encryption)},
			{name: "kms_key", help: "The id or ARN of a KMS key, or none.", set: setText(&d.Upload.KMSKey)},
			{name: "metadata", help: "Names and values of x-amz-meta headers.", read: d.readMetadata},
		}},
		{name: "s3", help: "Overrides of the AWS SDK's settings.", keys: section{
			{name: "endpoint", help: "The URL of an S3-compatible server.", set: setText(&d.S3.Endpoint)},
			{name: "region", help: "The buckets' region.", set: setText(&d.S3.Region)},
		}},
		{name: "limits", help: "What a run takes, and how long it waits.", keys: section{
			{name: "memory", help: "The budget for images in flight, such as 2GiB.", set: into(&d.Limits.Memory, parseMemory)},
			{name: "file_size", help: "The largest original. Default: 200MB.", set: into(&d.Limits.FileSize, parseBytes)},
			{name: "megapixels", help: "The largest original. Default: 256.", set: into(&d.Limits.Image.MaxPixels, parseMegapixels)},
			{name: "scans", help: "The most scans of a progressive JPEG.", set: into(&d.Limits.Image.MaxScans, parseCount)},
			{name: "frames", help: "The most frames of an animation.", set: into(&d.Limits.Image.MaxFrames, parseCount)},
			{name: "image_time", help: "How long one image may be processed. Default: 2m.", set: into(&d.Limits.ImageTime, parseDuration)},
			{name: "outage", help: "How long to wait for S3 or Postgres. Default: 10m.", set: into(&d.Limits.Outage, parseDuration)},
			{name: "requests_per_second", help: "A cap on this process's requests to S3.", set: into(&d.Limits.RequestsPerSecond, parseRate)},
			{name: "bytes_per_second", help: "A cap on this process's traffic to and from S3, such as 50MB.", set: into(&d.Limits.BytesPerSecond, parseBytes)},
		}},
	}
}

func (d *draft) parseLocation(text string) (storage.Location, error) {
	location, err := storage.ParseLocation(text)
	if location.Dir != "" {
		location.Dir = d.resolve(location.Dir)
	}
	return location, err
}

func (d *draft) parseState(text string) (string, error) {
	if db.IsPostgres(text) {
		return text, nil
	}
	if text == "" {
		return "", errors.New("it is empty; give a Postgres address or the path of a file")
	}
	return d.resolve(text), nil
}

func (d *draft) resolve(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.folder, path)
}

func (d *draft) readMetadata(node *yaml.Node) error {
	d.Upload.Metadata = map[string]string{}
	return d.eachEntry(node, "upload.metadata", func(name string, value *yaml.Node) (err error) {
		d.Upload.Metadata[name], err = d.scalar(value, "upload.metadata."+name)
		return err
	})
}
