package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../docs/*.md")
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../README.md", "../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return pages
}

// Each page's reprint commands run in order, on an application with a job.yaml unless the page writes one.
func TestTheManualsCommandsWork(t *testing.T) {
	t.Parallel()
	blocks, lines := regexp.MustCompile("(?s)```(?:sh|console)\n.*?```"), regexp.MustCompile(`(?m)^(?:\$ )?reprint ([^#\n]*)`)
	for path, text := range manual(t) {
		commands := lines.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(blocks.FindAllString(text, -1), "\n"), "\\\n", ""), -1)
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, 3)
			s.write("photos/a.jpg", photo(1))
			if strings.HasPrefix(commands[0][1], "init") {
				must(t, os.Remove(s.path("job.yaml")))
				s.sql("DROP TABLE images")
				s.seed(carrierWaveApp(), s.bucket.Put)
			}
			local := strings.NewReplacer("s3://photos", s.bucket.URL(), "--metrics 9090", "--metrics 0")
			for _, command := range commands {
				args, err := shellquote.Split(local.Replace(command[1]))
				must(t, err)
				s.run(0, args...)
			}
		})
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	links, headings, marks := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for path, text := range pages {
		if name := filepath.Base(path); strings.HasPrefix(path, "../docs/") && !strings.Contains(pages["../README.md"], "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			found := link[2] == "" || slices.ContainsFunc(headings.FindAllStringSubmatch(pages[target], -1), func(heading []string) bool {
				return strings.ReplaceAll(marks.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == link[2]
			})
			if err != nil || !found {
				t.Errorf("%s has the dead link %s", path, link[0])
			}
		}
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	_, list, _ := strings.Cut(sh.run(0, "--help").says("Examples:").stdout, "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	if !strings.Contains(list, "run") {
		t.Fatalf("the commands are %q", list)
	}
	for line := range strings.Lines(list) {
		name := strings.Fields(line)[0]
		sh.run(0, name, "--help").says("Examples:\n  reprint ")
	}
}
