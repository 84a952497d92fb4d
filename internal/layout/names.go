package layout

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/jinzhu/inflection"
)

// A word starts at a capital that follows a small letter or digit, or that ends a run of capitals.
var wordStart = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`)

// names are a model and an attachment as they appear in paths.
type names struct{ model, attachment string }

func namesOf(options Options) names {
	model := strings.NewReplacer("::", "/", ".", "/").Replace(options.Model)
	for wordStart.MatchString(model) { // Matches can overlap, as in aBCd.
		model = wordStart.ReplaceAllString(model, "${1}${3}_${2}${4}")
	}
	return names{model: strings.ToLower(model), attachment: strings.TrimPrefix(options.Attachment, ":")}
}

// fill puts the names into one of a layout's texts.
func (n names) fill(text string) (string, error) {
	if n.model == "" && (strings.Contains(text, "<model") || strings.Contains(text, "<table>")) {
		return "", errors.New("this layout needs keys.model, the model's class, such as model: ProductImage")
	}
	if n.attachment == "" && strings.Contains(text, "<attachment") {
		return "", errors.New("this layout needs keys.attachment, the name that the model gives the file, such as attachment: avatar")
	}
	return strings.NewReplacer(
		"<model>", n.model, "<models>", plural(n.model), "<table>", plural(path.Base(n.model)),
		"<attachment>", n.attachment, "<attachments>", plural(n.attachment),
	).Replace(text), nil
}

// plural changes the last word alone, by the rules of Rails.
func plural(name string) string {
	last := strings.LastIndexAny(name, "/_") + 1
	return name[:last] + inflection.Plural(name[last:])
}
