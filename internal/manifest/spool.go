package manifest

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/reprint/reprint/storage"
)

// stride is how many entries share one offset in memory, so a billion entries cost 32 MB.
const stride = 256

// spool keeps entries on disk, each a fixed number of values with their lengths before them.
type spool struct {
	file    *os.File
	writer  *bufio.Writer
	sum     hash.Hash
	width   int
	count   int64
	size    int64
	offsets []int64
}

func newSpool(width int) (*spool, error) {
	file, err := storage.Scratch()
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	return &spool{file: file, writer: bufio.NewWriterSize(io.MultiWriter(file, sum), 256<<10), sum: sum, width: width}, nil
}

func (s *spool) add(values []string) error {
	if s.count%stride == 0 {
		s.offsets = append(s.offsets, s.size)
	}
	entry := s.writer.AvailableBuffer()
	for _, value := range values {
		entry = append(binary.AppendUvarint(entry, uint64(len(value))), value...)
	}
	s.count++
	s.size += int64(len(entry))
	_, err := s.writer.Write(entry)
	return explainDisk(err)
}

// seal ends the adding, and returns a digest of the entries.
func (s *spool) seal() (string, error) {
	err := s.writer.Flush()
	return hex.EncodeToString(s.sum.Sum(nil)), explainDisk(err)
}

// read visits the entries from first through last, counted from 1. visit must not keep the slice.
func (s *spool) read(first, last int64, visit func(number int64, values []string)) error {
	if first > last {
		return nil
	}
	block := (first - 1) / stride
	reader := bufio.NewReader(io.NewSectionReader(s.file, s.offsets[block], s.size-s.offsets[block]))
	values := make([]string, s.width)
	for number := block*stride + 1; number <= last; number++ {
		for i := range values {
			length, err := binary.ReadUvarint(reader)
			if err != nil {
				return explainDisk(err)
			}
			value := make([]byte, length)
			if _, err := io.ReadFull(reader, value); err != nil {
				return explainDisk(err)
			}
			values[i] = string(value)
		}
		if number >= first {
			visit(number, values)
		}
	}
	return nil
}

func explainDisk(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping a copy of the manifest: %w; point TMPDIR at a writable folder with room", err)
}
