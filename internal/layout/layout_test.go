package layout_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
)

func build(name string, options layout.Options) (layout.Scheme, error) {
	l, err := layout.Find(name)
	if err != nil {
		return layout.Scheme{}, err
	}
	return l.Build(options)
}

// The plurals and underscores are those of Rails' inflector.
func TestRailsNames(t *testing.T) {
	for model, want := range map[string]string{
		"User": "users", "ProductImage": "product_images", "product_image": "product_images", "Admin::HTMLPage": "admin/html_pages",
		"Person": "people", "Category": "categories", "Address": "addresses", "S3File": "s3_files", "News": "news", "Status": "statuses",
		"Photo": "photos", "Logo": "logos", "Hero": "heros", "Medium": "media", "Media": "media", "Child": "children", "Quiz": "quizzes",
		"Avatar": "avatars", "Video": "videos", "Menu": "menus", "Leaf": "leafs", "Shelf": "shelves", "Staff": "staffs", "Campus": "campus",
		"Area": "areas", "Cafe": "caves", "Data": "data", "Equipment": "equipment", "Images": "images", "Chef": "chefs", "Series": "series",
		"Index": "indices", "Box": "boxes", "Day": "days", "Woman": "women", "Analysis": "analyses", "Artwork": "artworks", "Feedback": "feedbacks",
	} {
		scheme, err := build("paperclip", layout.Options{Model: model, Attachment: "logo", Path: ":class/:attachment"})
		if got := scheme.Original.String(); got != want+"/logos" || err != nil {
			t.Errorf("%s gives %q, %v; want %s/logos", model, got, err, want)
		}
	}
}

func TestPaperclipPaths(t *testing.T) {
	row := keys.Values{ID: "5", File: "a.b.tif", Columns: map[string]string{"pic_fingerprint": "f00", "tenant": "x"}}
	for path, want := range map[string][2]string{
		"/:attachment/:id_:style_:basename.:extension": {"pics/5_original_a.b.tif", "pics/5_thumb_a.b.tif"},
		"{tenant}/:fingerprint-:style:dotextension":    {"x/f00-original.tif", "x/f00-thumb.tif"},
		":id_partition/:style/:filename":               {"000/000/005/original/a.b.tif", "000/000/005/thumb/a.b.tif"},
	} {
		scheme, err := build("paperclip", layout.Options{Attachment: "pic", Path: path})
		if err != nil {
			t.Fatal(err)
		}
		original, _ := scheme.Original.Original(row)
		version, _, _ := scheme.Version(keys.Template{}, "").Version(row, original, "thumb", "")
		if got := [2]string{original, version}; got != want {
			t.Errorf("%s gives %q, want %q", path, got, want)
		}
	}
}

func TestEveryLayoutAndUsualPathBuilds(t *testing.T) {
	row := keys.Values{ID: "1", File: "a.jpg"}
	for _, l := range layout.All() {
		paths := l.UsualPaths
		if l.Original != "" || l.Path != "" {
			paths = append(paths, "")
		}
		for _, path := range paths {
			scheme, err := l.Build(layout.Options{Model: "User", Attachment: "avatar", Path: path})
			original, _ := scheme.Original.Original(row)
			version, _, _ := scheme.Version(keys.Template{}, "").Version(row, original, "thumb", "")
			if err != nil || original == "" || !strings.Contains(version, "thumb") || strings.ContainsAny(original+version+scheme.Column, "<:{") {
				t.Errorf("%s %q gives %q and %q, %v", l.Name, path, original, version, err)
			}
		}
	}
}

func TestMissingOptionsAreExplained(t *testing.T) {
	for _, c := range []struct {
		layout  string
		options layout.Options
		says    string
	}{
		{"carierwave", layout.Options{}, `did you mean "carrierwave"`},
		{"carrierwave", layout.Options{Attachment: "a"}, "keys.model"},
		{"carrierwave", layout.Options{Model: "A"}, "keys.attachment"},
		{"waffle", layout.Options{}, "keys.path"},
		{"spatie", layout.Options{HashSecret: "s"}, "paperclip"},
		{"paperclip", layout.Options{Path: ":hash"}, "keys.hash_secret"},
		{"paperclip", layout.Options{Path: ":hash", HashSecret: "s", HashDigest: "crc"}, "SHA256"},
		{"paperclip", layout.Options{Path: ":rails_env/:id"}, "{rails_env}"},
		{"paperclip", layout.Options{Path: ":rails_root/public/:id"}, "in from"},
	} {
		if _, err := build(c.layout, c.options); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %+v: got %v, want %q", c.layout, c.options, err, c.says)
		}
	}
}

func TestFileNames(t *testing.T) {
	for _, c := range []struct {
		files layout.Files
		value string
		want  []string
	}{
		{layout.OneName, `["a"]`, []string{`["a"]`}},
		{layout.OneName, " ", nil},
		{layout.FileList, "a.jpg", []string{"a.jpg"}},
		{layout.FileList, "---.jpg", []string{"---.jpg"}},
		{layout.FileList, `"a.jpg"`, []string{"a.jpg"}},
		{layout.FileList, `["\u00e9.jpg", null, "", "b", "b"]`, []string{"é.jpg", "b"}},
		{layout.FileList, `{a,"b \"c\",d",NULL}`, []string{"a", `b "c",d`}},
		{layout.WaffleName, "a?1.jpg?63601457477", []string{"a?1.jpg"}},
		{layout.ShrineData, `{"id": "a.jpg", "storage": "cache"}`, nil},
		{layout.ShrineData, `{"derivatives": {}}`, nil},
	} {
		if got, err := c.files.Names(c.value); !slices.Equal(got, c.want) || err != nil {
			t.Errorf("%s %q gives %q, %v; want %q", c.files, c.value, got, err, c.want)
		}
	}
	for value, files := range map[string]layout.Files{
		`[1]`: layout.FileList, `{"a": 1}`: layout.FileList, "[" + strings.Repeat(`"a",`, 10_000) + `"a"]`: layout.FileList,
		"a.jpg": layout.ShrineData, `{"original": {"id": "a"}}`: layout.ShrineData,
	} {
		if got, err := files.Names(value); err == nil {
			t.Errorf("%s %.30q gives %q, want an error", files, value, got)
		}
	}
}

func FuzzFileNames(f *testing.F) {
	for _, seed := range []string{`["a"]`, `{a,"b"}`, "---\n- a\n", `{"id": "a"}`, "a?1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, files := range []layout.Files{layout.FileList, layout.WaffleName, layout.ShrineData} {
			names, _ := files.Names(value)
			if slices.Contains(names, "") || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
				t.Errorf("%s gives blank or repeated names: %q", files, names)
			}
		}
	})
}
