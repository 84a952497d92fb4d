package job

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// slip is a way of typing that YAML refuses in words that do not name it.
type slip struct {
	pattern *regexp.Regexp
	hint    string
}

func slips() []slip {
	return []slip{
		{regexp.MustCompile("(?m)^[ \t]*```"), "remove the lines of backticks"},
		{regexp.MustCompile(`(?m)(^[ \t]*|:)\x{a0}`), "it has non-breaking spaces, as text copied from a page does; type plain ones"},
		{regexp.MustCompile(`(?im)^[^#\n]*: +(fit|limit|fill|thumbnail|pad): +[\dx]`), "write a resize with no space after its colon, as in fill:200x150"},
	}
}

// explainSyntax does not quote the line, which may hold a password.
func (d *draft) explainSyntax(content []byte, err error) error {
	where, message := d.file, err.Error()
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		message = syntax.Message
		line := syntax.Mark.Line
		if syntax.Stage == yaml.ScannerStage && !strings.Contains(message, "tab character") {
			// The scanner may read far past an open quote or a missing colon, so name where the token began.
			line = cmp.Or(syntax.ContextMark.Line, line)
		}
		if line > 0 {
			where += ":" + strconv.Itoa(line)
		}
	}
	for _, s := range slips() {
		if at := s.pattern.FindIndex(content); at != nil {
			line := 1 + bytes.Count(content[:at[0]], []byte("\n"))
			return Mistake(d.file+":"+strconv.Itoa(line), "not valid YAML: %s", s.hint)
		}
	}
	hint := `near this line, indent with spaces and line up the keys of a section, put a space after each key's colon, ` +
		`start comments with #, and quote a value that starts with { or holds ": "`
	if strings.Contains(message, "UTF-") || strings.Contains(message, "control characters") {
		hint = "save the file as UTF-8"
	}
	return Mistake(where, "not valid YAML: %s; %s", message, hint)
}
