package catalog

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/storage"
)

// listing makes a row of each object in a store, with its key as both id and file.
type listing struct{ store storage.Store }

func onlyImages(objects Source) Source {
	return Filter(objects, func(_ context.Context, page []db.Row) ([]db.Row, error) {
		return slices.DeleteFunc(page, func(row db.Row) bool { return plainlyNoImage(row.File) }), nil
	})
}

func (l listing) Page(ctx context.Context, span db.Span, limit int) (rows []db.Row, err error) {
	if span.From > span.After { // Stores list only what comes after a key.
		if rows, err = l.Lookup(ctx, []string{span.From}); err != nil {
			return nil, err
		}
	}
	objects, err := l.store.List(ctx, max(span.From, span.After), limit)
	for _, object := range objects {
		rows = append(rows, db.Row{ID: object.Key, File: object.Key})
	}
	return slices.DeleteFunc(rows, func(row db.Row) bool { return span.Through != "" && row.ID > span.Through }), err
}

func (l listing) Scan(ctx context.Context, after string, limit int) ([]db.Row, error) {
	return l.Page(ctx, db.Span{After: after}, limit)
}

func (l listing) Lookup(ctx context.Context, ids []string) (rows []db.Row, _ error) {
	found, err := storage.StatMany(ctx, l.store, ids)
	for _, id := range ids {
		if _, ok := found[id]; ok {
			rows = append(rows, db.Row{ID: id, File: id})
		}
	}
	return rows, err
}

func (l listing) Count(ctx context.Context, span db.Span) (int64, error) {
	return CountByPaging(ctx, l, span)
}

// otherExtensions belong to files that lie beside images and are none. Any other
// file is tried, since an image with an odd name must not be passed over in silence.
const otherExtensions = ` .txt .md .rst .log .csv .tsv .json .jsonl .xml .yaml .yml .toml .ini .conf .cfg .env .lock .html .htm .css .js .map
	.pdf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .rtf .eps .ai .svg .xmp .aae .db .db-journal .db-lock .db-wal .db-shm .sqlite .sqlite3 .sql
	.zip .gz .tgz .bz2 .xz .zst .tar .rar .7z .mp4 .mov .m4v .avi .mkv .webm .wmv .mpg .mpeg .3gp .mts .mp3 .m4a .wav .ogg .flac .aac
	.ttf .otf .woff .woff2 .exe .dll .so .sh .py .rb .go .part .crdownload .md5 .sha256 `

func plainlyNoImage(key string) bool {
	if strings.HasSuffix(key, "/") || strings.HasSuffix(key, "_$folder$") { // Markers of folders in a bucket.
		return true
	}
	for part := range strings.SplitSeq(key, "/") {
		// ._a.jpg is what macOS leaves beside a.jpg on other file systems.
		if part == ".git" || part == ".reprint" || part == "__MACOSX" || strings.HasPrefix(part, "._") {
			return true
		}
	}
	name := strings.ToLower(path.Base(key))
	ext := path.Ext(name)
	isDotFile := ext == name
	return isDotFile || name == "readme" || name == "license" || name == "makefile" ||
		(ext != "" && (strings.Contains(otherExtensions, ext+" ") || strings.Contains(otherExtensions, ext+"\n")))
}
