package manifest

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// longestEntry bounds a line, and a CSV record of several lines.
	longestEntry = 1 << 20
	// headLines is how far down a header is looked for.
	headLines = 20
)

var errTooLong = errors.New("an entry may be at most 1 MiB; look for a quote that is never closed, and check that this is the right file")

// line is a line of text, numbered from 1.
type line struct {
	number int
	text   string
}

// lines reads a text file, whatever its line endings and byte-order mark, and gzipped or not.
type lines struct {
	ctx     context.Context //nolint:containedctx // It lives no longer than the call that made it.
	scanner *bufio.Scanner
	// ahead holds lines that have been looked at and not yet taken.
	ahead   []line
	scanned int
	// number is that of the line last taken, or the one that cannot be read.
	number int
	err    error
}

func newLines(ctx context.Context, file io.Reader) (*lines, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	content := io.Reader(buffered)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // A failure comes again with the first read.
		var err error
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), longestEntry)
	scanner.Split(splitLines)
	return &lines{ctx: ctx, scanner: scanner}, nil
}

// splitLines also ends a line at a lone CR, as spreadsheets on a Mac do.
func splitLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (l *lines) scan() (line, bool) {
	if l.err != nil {
		return line{}, false
	}
	if l.scanned++; l.scanned%4096 == 0 {
		l.err = l.ctx.Err()
	}
	more := l.scanner.Scan()
	text := l.scanner.Text()
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		l.err = errTooLong
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, gzip.ErrChecksum):
		l.err = fmt.Errorf("the gzipped file is damaged or cut short (%w); copy it again", err)
	case err != nil:
		l.err = err
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		l.err = errors.New(`this is not UTF-8 text; save the file as UTF-8, which a spreadsheet calls "CSV UTF-8"`)
	}
	if l.err != nil {
		l.number = l.scanned
	}
	// Files that were joined end to end each bring a mark.
	return line{l.scanned, strings.TrimPrefix(text, "\ufeff")}, more && l.err == nil
}

// head returns the first lines that are not blank, without taking them.
func (l *lines) head() (head []line) {
	for held := 0; len(head) < headLines && held < longestEntry; {
		next, ok := l.scan()
		if !ok {
			break
		}
		if !isBlank(next.text) {
			head, l.ahead = append(head, next), append(l.ahead, next)
			held += len(next.text)
		}
	}
	return head
}

// skipTo drops the lines before one of the head's.
func (l *lines) skipTo(number int) {
	for len(l.ahead) > 0 && l.ahead[0].number < number {
		l.ahead = l.ahead[1:]
	}
}

// next takes a line. After the last one, err says whether the file was whole.
func (l *lines) next() (string, bool) {
	var next line
	ok := len(l.ahead) > 0
	if ok {
		next, l.ahead = l.ahead[0], l.ahead[1:]
	} else if next, ok = l.scan(); !ok {
		return "", false
	}
	l.number = next.number
	return next.text, true
}

// isBlank also takes a spreadsheet's empty row for blank.
func isBlank(text string) bool { return strings.Trim(text, " \t\u00a0\x1a,;") == "" }
