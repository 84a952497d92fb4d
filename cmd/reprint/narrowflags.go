package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/internal/shard"
)

// addNarrowing adds the flags that take a part of a job.
func addNarrowing(flags *pflag.FlagSet, n *runner.Narrowing) {
	flags.StringSliceVar(&n.Only, "only", nil, "take only the version with this `NAME`; may be repeated")
	flags.Func("limit", "take only the first `N` rows that name a file", func(text string) (err error) {
		if n.Limit, err = strconv.Atoi(text); err != nil || n.Limit < 1 {
			return errors.New("give a whole number of 1 or more")
		}
		return nil
	})
	flags.Func("ids", "take only the ids `FIRST..LAST`, both included; either may be left out", func(text string) (err error) {
		n.IDs, err = parseIDs(text)
		return err
	})
	addShard(flags, n)
}

func addShard(flags *pflag.FlagSet, n *runner.Narrowing) {
	flags.Func("shard", "take only the rows of shard `N/COUNT`, counted from 1", func(text string) (err error) {
		n.Shard, err = shard.Parse(text)
		return err
	})
}

func parseIDs(text string) (db.Span, error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	span := db.Span{From: strings.TrimSpace(first), Through: strings.TrimSpace(last)}
	if span == (db.Span{}) || strings.HasPrefix(last, ".") {
		return span, errors.New("write 100..200, 100.., ..200 or one id")
	}
	from, fromErr := strconv.ParseInt(span.From, 10, 64)
	through, throughErr := strconv.ParseInt(span.Through, 10, 64)
	if fromErr == nil && throughErr == nil && from > through && span.From > span.Through {
		return span, fmt.Errorf("it runs backwards; write %d..%d", through, from)
	}
	return span, nil
}
