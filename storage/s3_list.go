package storage

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/reprint/reprint/internal/retry"
)

const (
	pageSize = 1000 // the most that S3 lists at once
	// pageWorth is how many HEADs a page must save. AWS charges 12.5 times as much for it, and
	// it takes longer.
	pageWorth = 16
)

// page is part of a listing.
type page struct {
	objects []Object
	next    *string // nil at the end
}

// listPage lists keys that begin with under, from after or else from an earlier page's next.
func (b *bucket) listPage(ctx context.Context, under, after string, next *string, limit int) (page, error) {
	input := &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: new(b.prefix + under), ContinuationToken: next,
		MaxKeys:      new(int32(min(limit, pageSize))),
		EncodingType: types.EncodingTypeUrl, // XML cannot carry every key
	}
	if after != "" && next == nil {
		input.StartAfter = new(b.prefix + after)
	}
	var out *s3.ListObjectsV2Output
	err := b.send(ctx, request{action: listBucket, attempt: func(ctx context.Context) (err error) {
		out, err = b.client.ListObjectsV2(ctx, input)
		return err
	}})
	if err != nil {
		return page{}, err
	}
	result := page{objects: make([]Object, 0, len(out.Contents))}
	if aws.ToBool(out.IsTruncated) {
		if result.next = out.NextContinuationToken; result.next == nil {
			return page{}, fmt.Errorf("the server cut the listing of %s short without saying how to go on", b.Address(""))
		}
	}
	for _, entry := range out.Contents {
		key := aws.ToString(entry.Key)
		if out.EncodingType == types.EncodingTypeUrl {
			if key, err = url.QueryUnescape(key); err != nil {
				return page{}, fmt.Errorf("listing %s: %w", b.Address(""), err)
			}
		}
		// Consoles mark a folder with an empty object whose key ends in a slash.
		if key = strings.TrimPrefix(key, b.prefix); key <= after || strings.HasSuffix(key, "/") {
			continue
		}
		if n := len(result.objects); n > 0 && key <= result.objects[n-1].Key {
			return page{}, fmt.Errorf("the server lists %s out of order, so a run could not resume safely; "+
				"take the keys from a database with rows", b.Address(""))
		}
		result.objects = append(result.objects,
			Object{Key: key, Size: aws.ToInt64(entry.Size), Modified: modified(entry.LastModified)})
	}
	return result, nil
}

func (b *bucket) List(ctx context.Context, after string, limit int) ([]Object, error) {
	var objects []Object
	var next *string
	for len(objects) < limit {
		got, err := b.listPage(ctx, "", after, next, limit-len(objects))
		if err != nil {
			return nil, err
		}
		objects = append(objects, got.objects...)
		if next = got.next; next == nil {
			break
		}
	}
	return objects, nil
}

// statByListing settles sorted keys by listing where they lie close together. It adds those that
// exist to found, and returns those that are cheaper to ask for one by one.
func (b *bucket) statByListing(ctx context.Context, keys []string, found map[string]Object) ([]string, error) {
	var scattered []string
	skip := pageWorth
	for len(keys) >= pageWorth && !b.listingDenied.Load() {
		under := commonDir(keys[0], keys[len(keys)-1])
		_, lastRune := utf8.DecodeLastRuneInString(keys[0])
		got, err := b.listPage(ctx, under, keys[0][:len(keys[0])-lastRune], nil, pageSize)
		if _, outage := errors.AsType[*retry.OutageError](err); outage {
			return nil, err
		}
		if err != nil {
			break // HEAD may be allowed where listing is not, and else meets the same error
		}
		settled := got.match(keys, found)
		keys = keys[settled:]
		if settled >= pageWorth {
			skip = pageWorth
			continue
		}
		// Try again further on, less and less often.
		skip = min(4*skip, len(keys))
		scattered, keys = append(scattered, keys[:skip]...), keys[skip:]
	}
	return append(scattered, keys...), nil
}

// match adds the sorted keys that are on the page to found, and returns how many it speaks for.
func (p page) match(keys []string, found map[string]Object) int {
	settled := 0
	for _, object := range p.objects {
		for ; settled < len(keys) && keys[settled] <= object.Key; settled++ {
			if keys[settled] == object.Key {
				found[object.Key] = object
			}
		}
	}
	if p.next == nil {
		return len(keys)
	}
	return settled
}

func commonDir(a, b string) string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return a[:strings.LastIndexByte(a[:same], '/')+1]
}
