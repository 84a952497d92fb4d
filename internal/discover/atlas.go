package discover

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/storage"
)

const (
	// A store of any size is charted with at most mostHops listings of hopSize keys.
	mostHops = 100
	hopSize  = 200
	// A folder that shows this many entries in one listing has nothing new further on.
	crowd = 25
	// beyond sorts after whatever may follow a prefix.
	beyond = string(utf8.MaxRune)

	idField        = "{id}"
	partitionField = "{id_partition}"
)

var (
	idLike    = regexp.MustCompile(`^(\d+|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)
	partition = regexp.MustCompile(`(^|/)(\d{3}/){3,4}`)
)

// atlas is the kinds of folder in which a store keeps images.
type atlas struct {
	// shapes are folders with placeholders for their ids, such as "uploads/photo/{id}/".
	shapes []string
	// ids has the first few ids that were seen in each shape of folder.
	ids map[string][]string
	// example is the key of an image, if there is one.
	example  string
	unlisted bool
}

// chart hops through a store's listing. It returns an atlas even with an error.
func chart(ctx context.Context, store storage.Store) (*atlas, error) {
	a := &atlas{ids: map[string][]string{}}
	after := ""
	for range mostHops {
		page, err := store.List(ctx, after, hopSize)
		if a.unlisted = err != nil; a.unlisted {
			return a, err
		}
		for _, object := range page {
			a.add(object.Key)
		}
		if len(page) < hopSize {
			break
		}
		after = hop(page)
	}
	return a, nil
}

func (a *atlas) add(key string) {
	if !imageName.MatchString(key) {
		return
	}
	if a.example == "" {
		a.example = key
	}
	// A template cannot hold a brace, and a hundred kinds of folder are more than an application has.
	shape := shapeOf(key)
	if !strings.ContainsAny(folderOf(key), "{}") && len(a.shapes) < mostHops && !slices.Contains(a.shapes, shape) {
		a.shapes = append(a.shapes, shape)
	}
	if id, seen := idIn(key), a.ids[shape]; id != "" && len(seen) < sampledRows && !slices.Contains(seen, id) {
		a.ids[shape] = append(seen, id)
	}
}

// idIn returns the id that a key's folders hold, or "".
func idIn(key string) string {
	if digits := partition.FindString(folderOf(key)); digits != "" {
		return strings.TrimLeft(strings.ReplaceAll(digits, "/", ""), "0")
	}
	for folder := range strings.SplitSeq(folderOf(key), "/") {
		if idLike.MatchString(folder) {
			return folder
		}
	}
	return ""
}

// idsOf lists the ids that were seen and that a column of one kind can hold.
func (a *atlas) idsOf(kind db.IDKind) (all []string) {
	for _, ids := range a.ids {
		all = append(all, ids...)
	}
	return slices.DeleteFunc(all, func(id string) bool {
		_, err := strconv.ParseInt(id, 10, 32) // Any integer column from int4 up holds these.
		return (kind == db.IntegerID && err != nil) || (kind == db.UUID && !strings.Contains(id, "-"))
	})
}

// prefixes lists every folder, from the root down, that has no id above it.
func (a *atlas) prefixes() []string {
	all := []string{""}
	for _, shape := range a.shapes {
		fixed, _, _ := strings.Cut(shape, "{")
		all = append(all, parents(fixed)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func shapeOf(key string) string {
	folders := strings.Split(partition.ReplaceAllString(folderOf(key), "${1}"+partitionField+"/"), "/")
	for i, folder := range folders {
		if idLike.MatchString(folder) {
			folders[i] = idField
		}
	}
	return strings.Join(folders, "/")
}

// folderOf ends in a slash, or is empty.
func folderOf(key string) string { return key[:strings.LastIndexByte(key, '/')+1] }

// parents lists the folders above a key, from the root down.
func parents(key string) []string {
	all := []string{""}
	for i := range len(key) {
		if key[i] == '/' {
			all = append(all, key[:i+1])
		}
	}
	return all
}

// hop returns the key to list after, so as to pass over more of the same.
func hop(page []storage.Object) string {
	last := page[len(page)-1].Key
	for _, parent := range parents(last) {
		child, _, isFolder := strings.Cut(last[len(parent):], "/")
		switch {
		case isFolder && idLike.MatchString(child) && child[0] <= '9':
			return parent + "9" + beyond
		case isFolder && idLike.MatchString(child):
			return max(last, parent+"f"+beyond)
		case entries(page, parent) < crowd:
		case parent == "": // The root cannot be left, so go on to the next initial.
			initial, _ := utf8.DecodeRuneInString(last)
			return max(last, string(initial)+beyond)
		default:
			return parent + beyond
		}
	}
	return last
}

// entries counts the files and folders that a page shows directly in a folder.
func entries(page []storage.Object, folder string) int {
	seen := map[string]bool{}
	for _, object := range page {
		if rest, inside := strings.CutPrefix(object.Key, folder); inside {
			name, _, _ := strings.Cut(rest, "/")
			seen[name] = true
		}
	}
	return len(seen)
}
