package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/suggest"
)

const (
	mostVersions = 100
	// ownFormat, as a version's format, undoes the one that a layout or an outer version gives.
	ownFormat = "original"
)

var (
	versionNamePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`)
	// A value may hold commas, as rgb(1,2,3) does, so an option starts only where a name and = follow one.
	optionPattern = regexp.MustCompile(`,\s*([A-Za-z_.-]+)\s*=`)
)

// options lists what a version takes: the options of its recipe, and those about its place in the job.
func (d *draft) options(v *Version) section {
	var options section
	for _, option := range imageops.Options() {
		options = append(options, field{name: option.Name, help: option.Description, set: func(value string) error { return v.set(option.Name, value) }})
	}
	return append(options,
		field{name: "watermark.image", help: "The watermark's picture: a path or s3://bucket/key.", set: into(&v.watermark, d.parseLocation)},
		field{name: "key", help: "This version's own key template.", set: into(&v.Key, keys.ParseVersion)},
		field{name: "from", help: "The version to make this one from.", set: setText(&v.From)},
		field{name: "when", help: "A boolean column. Rows in which it is not true do not get this version.", set: into(&v.When, parseCondition)},
	)
}

func (v *Version) set(option, value string) error {
	switch {
	case option == "format":
		if v.format = value; strings.EqualFold(value, ownFormat) {
			v.Recipe.Format = ""
			return nil
		}
	case strings.Contains(value, "{"):
		return v.setPerRow(option, value)
	}
	return v.Recipe.Set(option, value)
}

func parseCondition(text string) ([]string, error) {
	column := strings.TrimSpace(strings.Trim(text, "{}"))
	if column == "" || strings.ContainsAny(column, "=<>'(") {
		return nil, fmt.Errorf("%q must be the name of a boolean column; select the condition in rows.query, AS such a name", text)
	}
	return []string{column}, nil
}

func (d *draft) setOption(v *Version, written, value string) error {
	if normalise(written) == "watermark" {
		written = "watermark.image"
	}
	var known []string
	for _, option := range d.options(v) {
		if option.name == normalise(written) {
			return option.set(value)
		}
		known = append(known, option.name)
	}
	return fmt.Errorf("unknown option %q; %s", written, suggest.Nearest(written, known))
}

func (d *draft) readVersions(node *yaml.Node) error { return d.readNested(node, "versions", "") }

// readNested reads the versions inside outer, which CarrierWave names outer_inner and makes from it.
func (d *draft) readNested(node *yaml.Node, path, outer string) error {
	return d.eachEntry(node, path, func(name string, value *yaml.Node) error {
		v, path := Version{Name: name, outer: outer}, path+"."+name
		if outer != "" {
			v.Name = outer + "_" + name
		}
		if _, exists := d.version(v.Name); exists {
			return fmt.Errorf("two versions are named %s; rename one", v.Name)
		}
		var inner *yaml.Node
		var err error
		switch {
		case d.isStrayOption(name, value):
			err = fmt.Errorf("%s is an option and not a version; give it to each version that should have it, as in thumb: {resize: \"fill:200x150\", %[1]s: ...}", name)
		case value.Kind == yaml.SequenceNode:
			err = fmt.Errorf("%s must be a resize, such as fill:200x150 or limit:1200x900, and not a list", path)
		case value.Kind == yaml.MappingNode:
			err = d.eachEntry(value, path, func(option string, value *yaml.Node) error {
				if normalise(option) == "versions" {
					inner = value
					return nil
				}
				return d.readOption(&v, option, value, path)
			})
		default:
			err = d.setScalar(value, path, func(spec string) error { return d.setSpec(&v, spec) })
		}
		if err == nil {
			err = d.addVersion(v)
		}
		if err != nil || inner == nil {
			return err
		}
		return d.readNested(inner, path+".versions", v.Name)
	})
}

// isStrayOption knows "quality: 80" among the versions, where 80 would pass for a width.
// A version may still have an option's name, as in "blur: fit:20x20".
func (d *draft) isStrayOption(name string, value *yaml.Node) bool {
	if value.Kind != yaml.ScalarNode || d.options(&Version{}).find(normalise(name)).name == "" {
		return false
	}
	_, notNumber := strconv.ParseFloat(value.Value, 64)
	isResize := strings.Contains(value.Value, "$") || d.setSpec(&Version{}, value.Value) == nil
	return notNumber == nil || !isResize
}

// readOption reads "watermark: {scale: 0.2}" as the option watermark.scale.
func (d *draft) readOption(v *Version, option string, value *yaml.Node, path string) error {
	isGroup := slices.ContainsFunc(d.options(v), func(f field) bool { return strings.HasPrefix(f.name, normalise(option)+".") })
	if isGroup && value.Kind == yaml.MappingNode {
		return d.eachEntry(value, path+"."+option, func(member string, value *yaml.Node) error {
			return d.readOption(v, option+"."+member, value, path)
		})
	}
	return d.setScalar(value, path+"."+option, func(text string) error { return d.setOption(v, option, text) })
}

// addSize reads NAME=SPEC[,option=value...].
func (d *draft) addSize(size string) error {
	name, spec, ok := strings.Cut(size, "=")
	if !ok || strings.Contains(name, ":") {
		return errors.New("write it as NAME=SPEC, such as thumb=fill:200x150")
	}
	v := Version{Name: strings.TrimSpace(name)}
	if err := d.setSpec(&v, spec); err != nil {
		return err
	}
	return d.addVersion(v)
}

// setSpec reads SPEC[,option=value...].
func (d *draft) setSpec(v *Version, spec string) error {
	values := optionPattern.Split(spec, -1)
	err := d.setOption(v, "resize", values[0])
	for i, option := range optionPattern.FindAllStringSubmatch(spec, -1) {
		if err == nil {
			err = d.setOption(v, option[1], strings.TrimSpace(values[i+1]))
		}
	}
	return err
}

// addVersion replaces the version of the same name, but keeps its place in the job: its key, from and when.
func (d *draft) addVersion(v Version) error {
	if !versionNamePattern.MatchString(v.Name) {
		return fmt.Errorf("%q cannot name a version; use letters, digits and _ . @ -", v.Name)
	}
	if v.Recipe.Resize == (imageops.Resize{}) {
		return fmt.Errorf("version %s needs a resize, such as resize: fill:200x150", v.Name)
	}
	if i := slices.IndexFunc(d.Versions, func(other Version) bool { return other.Name == v.Name }); i >= 0 {
		old := d.Versions[i]
		if v.Key.String() == "" {
			v.Key = old.Key
		}
		if v.When == nil {
			v.When = old.When
		}
		v.From, v.outer = cmp.Or(v.From, old.From), old.outer
		d.Versions[i] = v
		return nil
	}
	if len(d.Versions) == mostVersions {
		return fmt.Errorf("a job may have at most %d versions", mostVersions)
	}
	d.Versions = append(d.Versions, v)
	return nil
}

// completeVersions gives each version what it takes from the layout, and from the version around it.
func (d *draft) completeVersions(scheme layout.Scheme) error {
	for i := range d.Versions {
		v := &d.Versions[i]
		if outer, nested := d.version(v.outer); nested { // It comes earlier, so it is complete.
			v.From, v.format, v.When = cmp.Or(v.From, outer.Name), cmp.Or(v.format, outer.format), slices.Concat(outer.When, v.When)
		}
		format := cmp.Or(v.format, d.Layout.Format)
		if strings.EqualFold(format, ownFormat) {
			format = ""
		}
		if format != "" {
			if err := v.Recipe.Set("format", format); err != nil {
				return err
			}
		}
		v.Key = scheme.Version(v.Key, format)
	}
	for _, v := range d.Versions {
		if _, exists := d.version(v.From); v.From != "" && !exists {
			return fmt.Errorf("version %s is made from %q, which the job does not have; %s", v.Name, v.From, suggest.Nearest(v.From, d.VersionNames()))
		}
		steps := 0
		for range d.lineage(v) {
			if steps++; steps > len(d.Versions) {
				return fmt.Errorf("the from of version %s leads in a circle", v.Name)
			}
		}
	}
	return nil
}
