package job_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/reprint/reprint/internal/job"
)

const schemaPath = "../../docs/job.schema.json"

var update = flag.Bool("update", false, "write docs/job.schema.json")

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func currentSchema(t *testing.T) (text []byte, schema *jsonschema.Schema) {
	t.Helper()
	text, err := job.JSONSchema()
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return text, schema
}

func TestSchemaIsCurrent(t *testing.T) {
	text, _ := currentSchema(t)
	if *update {
		if err := os.WriteFile(schemaPath, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(text, read(t, schemaPath)) {
		t.Error("docs/job.schema.json is out of date; run: go test ./internal/job -update")
	}
}

func validate(t *testing.T, text string) error {
	t.Helper()
	_, schema := currentSchema(t)
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var document map[string]any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return resolved.Validate(document)
}

func TestSchemaRefusesUnknownKeysAndWrongShapes(t *testing.T) {
	for _, text := range []string{
		"form: x", "rows: {tabel: x}", "rows: x", "keys: {layout: dragonfly}", "versions: [a]", "versions: {a: {format: png}}",
		"versions: {a: {resize: x, versions: {b: {resize: x, qualty: 1}}}}", "versions: {a: {resize: x, watermark: {img: x}}}",
	} {
		if validate(t, text) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
}

// Every whole job in the examples and the manual must load, and pass the schema.
func TestExamplesAndManualAreValid(t *testing.T) {
	examples, _ := filepath.Glob("../../examples/*.yaml")
	pages, _ := filepath.Glob("../../docs/*.md")
	var jobs []string
	for _, example := range examples {
		jobs = append(jobs, string(read(t, example)))
	}
	for _, page := range pages {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(read(t, page)), -1) {
			if strings.Contains("\n"+block[1], "\nfrom: ") {
				jobs = append(jobs, block[1])
			}
		}
	}
	if len(examples) == 0 || len(jobs) == len(examples) {
		t.Fatal("found no examples, or no jobs in the manual")
	}
	for _, text := range jobs {
		path := filepath.Join(t.TempDir(), "job.yaml")
		err := os.WriteFile(path, []byte(text), 0o600)
		if err == nil {
			_, err = job.Load(path, job.Overrides{}, func(string) (string, bool) { return "set", true })
		}
		if err == nil {
			err = validate(t, text)
		}
		if err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestManualNamesEveryKey(t *testing.T) {
	manual := string(read(t, "../../docs/job-file.md"))
	var check func(*jsonschema.Schema)
	check = func(schema *jsonschema.Schema) {
		for name, property := range schema.Properties {
			if !regexp.MustCompile("[`.]" + name + "[`.]").MatchString(manual) {
				t.Errorf("docs/job-file.md does not describe %s", name)
			}
			check(property)
		}
	}
	_, schema := currentSchema(t)
	check(schema)
	check(schema.Definitions["version"])
}
