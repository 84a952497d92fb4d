package job

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

var linePattern = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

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
	if match := linePattern.FindStringSubmatch(message); match != nil {
		message = message[len(match[0]):]
		if match[1] != "" {
			where += ":" + match[1]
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
