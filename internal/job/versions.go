package job

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/suggest"
)

const mostVersions = 100

var (
	versionNamePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`)
	// A value may hold commas, as rgb(1,2,3) does, so an option starts only where a name and = follow one.
	optionPattern = regexp.MustCompile(`,\s*([A-Za-z_.-]+)\s*=`)
)

// options lists what a version takes: the options of its recipe, and those about its place in the job.
func (d *draft) options(v *Version) section {
	options := section{{name: "key", help: "This version's own key template.", set: into(&v.Key, keys.ParseVersion)}}
	for _, name := range imageops.OptionNames() {
		options = append(options, field{name: name, set: func(value string) error { return v.Recipe.Set(name, value) }})
	}
	return options
}

func (d *draft) setOption(v *Version, written, value string) error {
	var known []string
	for _, option := range d.options(v) {
		if option.name == normalise(written) {
			return option.set(value)
		}
		known = append(known, option.name)
	}
	return fmt.Errorf("unknown option %q; %s", written, suggest.Nearest(written, known))
}

func (d *draft) readVersions(node *yaml.Node) error {
	return d.eachEntry(node, "versions", func(name string, value *yaml.Node) error {
		v, path := Version{Name: name}, "versions."+name
		var err error
		if value.Kind == yaml.MappingNode {
			err = d.readOptions(&v, value, path, "")
		} else {
			err = d.setScalar(value, path, func(spec string) error { return d.setSpec(&v, spec) })
		}
		if err != nil {
			return err
		}
		return d.addVersion(v)
	})
}

// readOptions reads "watermark: {scale: 0.2}" as the option watermark.scale.
func (d *draft) readOptions(v *Version, node *yaml.Node, path, group string) error {
	return d.eachEntry(node, path, func(option string, value *yaml.Node) error {
		isGroup := slices.ContainsFunc(d.options(v), func(f field) bool { return strings.HasPrefix(f.name, normalise(option)+".") })
		if isGroup && group == "" && value.Kind == yaml.MappingNode {
			return d.readOptions(v, value, path+"."+option, option+".")
		}
		return d.setScalar(value, path+"."+option, func(text string) error { return d.setOption(v, group+option, text) })
	})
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

// addVersion replaces the version of the same name, but keeps its key.
func (d *draft) addVersion(v Version) error {
	if !versionNamePattern.MatchString(v.Name) {
		return fmt.Errorf("%q cannot name a version; use letters, digits and _ . @ -", v.Name)
	}
	if v.Recipe.Resize == (imageops.Resize{}) {
		return fmt.Errorf("version %s needs a resize, such as resize: fill:200x150", v.Name)
	}
	if i := slices.IndexFunc(d.Versions, func(other Version) bool { return other.Name == v.Name }); i >= 0 {
		if v.Key.String() == "" {
			v.Key = d.Versions[i].Key
		}
		d.Versions[i] = v
		return nil
	}
	if len(d.Versions) == mostVersions {
		return fmt.Errorf("a job may have at most %d versions", mostVersions)
	}
	d.Versions = append(d.Versions, v)
	return nil
}
