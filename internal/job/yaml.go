package job

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/reprint/reprint/internal/suggest"
)

const (
	maxFileSize = 1 << 20
	// maxMerges stops anchors that refer to themselves or multiply.
	maxMerges = 100
)

var variablePattern = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)

func (d *draft) readFile() error {
	file, err := os.Open(d.file)
	if err != nil {
		return fmt.Errorf("cannot open the job file: %w", errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // It was only read.
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return fmt.Errorf("cannot read the job file: %w; to process a folder of images, use --from", errors.Unwrap(err))
	}
	if len(content) > maxFileSize {
		return errors.New("a job file may be at most 1 MiB; is this the right file?")
	}
	return d.readYAML(content)
}

func (d *draft) readYAML(content []byte) error {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return d.explainSyntax(content, err)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return d.errorAt(&document, errors.New("a job file holds one job; remove the --- or split the file"))
		}
		root = document.Content[0]
	}
	if root == nil {
		return errors.New("the job file is empty; it needs at least from and versions")
	}
	return d.readSection(root, "", d.schema())
}

func (d *draft) errorAt(node *yaml.Node, err error) error {
	return at(d.file+":"+strconv.Itoa(node.Line), err)
}

func (d *draft) readSection(node *yaml.Node, path string, fields section) error {
	seen := map[string]bool{}
	return d.eachEntry(node, strings.TrimSuffix(path, "."), func(written string, value *yaml.Node) error {
		name := normalise(written)
		f := fields.find(name)
		if f.name != name || name == "" {
			return d.unknownKey(written, value.Value, path, fields)
		}
		if seen[name] {
			return fmt.Errorf("%s%s is given twice; keep one", path, name)
		}
		seen[name] = true
		d.hasRows = d.hasRows || path+name == "rows"
		switch {
		case f.keys != nil:
			return d.readSection(value, path+name+".", f.keys)
		case f.read != nil:
			return f.read(value)
		}
		return d.setScalar(value, path+name, f.set)
	})
}

// normalise forgives letter case, and hyphens or spaces for underscores.
func normalise(key string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(key)))
}

func (d *draft) unknownKey(written, value, path string, fields section) error {
	top := d.schema()
	if path != "" && top.find(normalise(written)).name != "" {
		return fmt.Errorf("unknown key %q under %s; it belongs at the top level, so remove its indentation", written, strings.TrimSuffix(path, "."))
	}
	for _, f := range top {
		if path == "" && f.keys.find(normalise(written)).name != "" && normalise(written) != "version" {
			return fmt.Errorf("unknown key %q at the top level; it belongs under %s, so indent it there", written, f.name)
		}
	}
	if path == "" && strings.Contains(value, "x") && d.setSpec(&Version{}, value) == nil {
		return fmt.Errorf("unknown key %q at the top level; if it is a version, indent it under versions", written)
	}
	var known []string
	for _, f := range fields {
		known = append(known, f.name)
	}
	return fmt.Errorf("unknown key %q; %s", path+written, suggest.Nearest(written, known))
}

// eachEntry visits a mapping's entries in order. An empty value is an empty mapping.
func (d *draft) eachEntry(node *yaml.Node, path string, visit func(key string, value *yaml.Node) error) error {
	node = resolveAlias(node)
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		if path == "" {
			path = "a job file"
		}
		return d.errorAt(node, fmt.Errorf(`%s must be lines of "key: value", with a space after each colon and no dashes`, path))
	}
	entries, err := d.merged(node)
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(entries, 2) {
		if err := visit(entry[0].Value, resolveAlias(entry[1])); err != nil {
			return d.errorAt(entry[0], err)
		}
	}
	return nil
}

// merged returns a mapping's keys and values, with those that "<<: *anchor" brings in.
func (d *draft) merged(node *yaml.Node) ([]*yaml.Node, error) {
	var entries []*yaml.Node
	givenBy := map[string]int{}
	for i, mappings := 0, []*yaml.Node{node}; i < len(mappings); i++ {
		mapping := resolveAlias(mappings[i])
		if mapping.Kind != yaml.MappingNode || len(mappings) > maxMerges {
			return nil, d.errorAt(node, errors.New("<< must name the anchor of another section"))
		}
		for entry := range slices.Chunk(mapping.Content, 2) {
			key, value := entry[0], entry[1]
			giver, given := givenBy[key.Value]
			switch {
			case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
				mappings = append(mappings, value.Content...)
			case key.Tag == "!!merge":
				mappings = append(mappings, value)
			case given && giver == i:
				return nil, d.errorAt(key, fmt.Errorf("%q is given twice; keep one", key.Value))
			case !given:
				givenBy[key.Value] = i
				entries = append(entries, key, value)
			}
		}
	}
	return entries, nil
}

func (d *draft) setScalar(node *yaml.Node, path string, set func(string) error) error {
	value, err := d.scalar(node, path)
	if err != nil {
		return err
	}
	if err := set(value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// scalar returns a value with its variables filled in. That comes after parsing, so what they hold stays text.
func (d *draft) scalar(node *yaml.Node, path string) (value string, err error) {
	switch {
	case node.Kind == yaml.MappingNode && node.Style == yaml.FlowStyle && len(node.Content) == 2 && isNull(node.Content[1]):
		return "{" + node.Content[0].Value + "}", nil // An unquoted {file} is a mapping to YAML.
	case isNull(node):
		return "", fmt.Errorf("%s has no value; give it one, in quotes if it starts with #, or remove the line", path)
	case node.Kind != yaml.ScalarNode:
		return "", fmt.Errorf("%s takes a single value; check the indentation below it, or put the value in quotes", path)
	}
	value = variablePattern.ReplaceAllStringFunc(node.Value, func(reference string) string {
		name, fallback, hasFallback := strings.Cut(reference[2:len(reference)-1], ":-")
		if set, ok := d.lookup(name); ok && set != "" {
			return set
		}
		if !hasFallback {
			err = fmt.Errorf("%s uses ${%s}, which is not set; export it, or write ${%[2]s:-default}", path, name)
		}
		return fallback
	})
	return strings.TrimSpace(value), err
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }
