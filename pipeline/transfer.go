package pipeline

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
)

// fetch is the download stage.
func (p *Pipeline) fetch(ctx context.Context, it *item) error {
	select {
	case <-p.draining:
		it.dropped = true
		return nil
	default:
	}
	data, err := p.config.From.Get(ctx, it.Original, func(size int64) ([]byte, error) {
		p.releaseOriginal(it) // A retry asks again.
		if size > p.config.MaxOriginalSize {
			return nil, &Failure{Cause: TooLarge, Err: fmt.Errorf(
				"the original is %s, above the limit of %s; raise limits.file_size to take it",
				humanize.Bytes(uint64(size)), humanize.Bytes(uint64(p.config.MaxOriginalSize)))}
		}
		var err error
		if it.transfer, err = p.download.reserve(ctx, it, p.transfers, size); err != nil {
			return nil, err
		}
		it.original = p.buffers.Get(int(size))
		return it.original, nil
	})
	if err != nil {
		return err
	}
	it.original = data
	p.download.bytes.Add(int64(len(data)))
	return nil
}

func (p *Pipeline) releaseOriginal(it *item) {
	if it.transfer.held > 0 && it.original != nil {
		p.buffers.Put(it.original)
	}
	it.original = nil
	it.transfer.release()
}

// A groupPutter is a Putter that stores several versions more cheaply together, as a folder does.
type groupPutter interface {
	PutAll(ctx context.Context, keys []string, contents [][]byte) error
}

// store is the upload stage.
func (p *Pipeline) store(ctx context.Context, it *item) error {
	if to, ok := p.config.To.(groupPutter); ok {
		return p.storeTogether(ctx, to, it)
	}
	for i, output := range it.result.Outputs {
		if err := p.config.To.Put(ctx, it.Targets[i].Key, output.Data, output.Format.ContentType()); err != nil {
			return err
		}
		p.upload.bytes.Add(int64(len(output.Data)))
	}
	return nil
}

func (p *Pipeline) storeTogether(ctx context.Context, to groupPutter, it *item) error {
	keys, contents, size := make([]string, len(it.result.Outputs)), make([][]byte, len(it.result.Outputs)), 0
	for i, output := range it.result.Outputs {
		keys[i], contents[i] = it.Targets[i].Key, output.Data
		size += len(output.Data)
	}
	if err := to.PutAll(ctx, keys, contents); err != nil {
		return err
	}
	p.upload.bytes.Add(int64(size))
	return nil
}
