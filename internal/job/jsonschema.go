package job

import (
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// JSONSchema describes the job file to editors. It checks names and shapes, and leaves values,
// any of which may be a ${VARIABLE}, to Load. It knows each key only in its usual spelling.
func JSONSchema() ([]byte, error) {
	d := &draft{}
	root := objectSchema(d.schema())
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "reprint job file"

	versions := func(help string) *jsonschema.Schema {
		return &jsonschema.Schema{Description: help, Type: "object", AdditionalProperties: &jsonschema.Schema{Ref: "#/definitions/version"}}
	}
	version := objectSchema(grouped(d.options(&Version{})))
	version.Required = []string{"resize"}
	version.Properties["versions"] = versions("Versions made from this one, and named with its name before their own.")
	for _, schema := range []*jsonschema.Schema{version, version.Properties["watermark"]} {
		schema.Type, schema.Types = "", []string{"object", "string"}
	}
	root.Definitions = map[string]*jsonschema.Schema{"version": version}
	root.Properties["versions"] = versions(root.Properties["versions"].Description)
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func objectSchema(fields section) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
	for _, f := range fields {
		var schema *jsonschema.Schema
		switch {
		case f.keys != nil:
			schema = objectSchema(f.keys)
		case f.read != nil:
			schema = &jsonschema.Schema{Type: "object", AdditionalProperties: scalarSchema()}
		case f.choices != nil:
			words := &jsonschema.Schema{}
			for _, word := range f.choices {
				words.Enum = append(words.Enum, word)
			}
			schema = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{words, {Type: "string", Pattern: `\$\{`}}}
		default:
			schema = scalarSchema()
		}
		schema.Description = f.help
		object.Properties[f.name], object.PropertyOrder = schema, append(object.PropertyOrder, f.name)
	}
	return object
}

func scalarSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}}
}

// grouped makes a section of the options that are named watermark.something.
func grouped(options section) (fields section) {
	watermark := field{name: "watermark", help: "A picture to lay over the version: its path, or its options."}
	for _, f := range options {
		if member, ok := strings.CutPrefix(f.name, "watermark."); ok {
			f.name = member
			watermark.keys = append(watermark.keys, f)
		} else {
			fields = append(fields, f)
		}
	}
	return append(fields, watermark)
}
