package keys

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprint/reprint/internal/suggest"
)

// filter changes a placeholder's value, as in {file|stem}.
type filter struct {
	name  string
	apply func(value string) (string, error)
}

func filters() []filter {
	return []filter{
		{fieldStem, func(value string) (string, error) {
			_, name := splitDir(value)
			stem, _ := splitExt(name)
			return stem, nil
		}},
		{fieldExt, func(value string) (string, error) {
			_, name := splitDir(value)
			_, ext := splitExt(name)
			return ext, nil
		}},
		{"nodot", func(value string) (string, error) { return strings.TrimPrefix(value, "."), nil }},
		{"unix", unixSeconds},
	}
}

func parseFilters(text string) ([]filter, error) {
	all := filters()
	var chosen []filter
	for name := range strings.SplitSeq(text, "|") {
		i := slices.IndexFunc(all, func(f filter) bool { return strings.EqualFold(f.name, strings.TrimSpace(name)) })
		if i < 0 {
			var known []string
			for _, f := range all {
				known = append(known, f.name)
			}
			return nil, fmt.Errorf("unknown filter %q; %s", name, suggest.Nearest(name, known))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// unixSeconds reads a time as Postgres, MySQL, Ruby or JSON writes it. One with no zone is in UTC, as Rails stores it.
func unixSeconds(value string) (string, error) {
	if _, err := strconv.ParseInt(value, 10, 64); err == nil {
		return value, nil
	}
	for _, separator := range []string{" ", "T"} {
		for _, zone := range []string{"", "Z07", "Z07:00", " UTC", " -0700"} {
			if t, err := time.Parse(time.DateOnly+separator+time.TimeOnly+zone, value); err == nil {
				return strconv.FormatInt(t.Unix(), 10), nil
			}
		}
	}
	return "", fmt.Errorf("%q is not a time such as 2024-05-31 14:03:59", value)
}
