package storage

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Location is a bucket with an optional prefix, or else a folder.
type Location struct {
	Bucket string
	Prefix string // without a slash at its end
	Dir    string
}

var (
	schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)
	bucketPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
)

// ParseLocation reads s3://bucket[/prefix] or the path of a folder.
// Its errors do not repeat a URL, which may hold a password.
func ParseLocation(text string) (Location, error) {
	if strings.TrimSpace(text) == "" {
		return Location{}, errors.New("the location is empty: give s3://bucket[/prefix] or a folder")
	}
	scheme := schemePattern.FindStringSubmatch(text)
	if scheme == nil {
		if strings.HasPrefix(strings.ToLower(text), "s3:") {
			return Location{}, errors.New("an S3 location needs two slashes: s3://bucket[/prefix]")
		}
		return Location{Dir: text}, nil
	}
	if !strings.EqualFold(scheme[1], "s3") {
		return Location{}, fmt.Errorf("%s locations are not supported: give a folder's path or s3://bucket[/prefix], "+
			"with s3.endpoint for a service other than AWS", scheme[0])
	}
	bucket, prefix, _ := strings.Cut(text[len(scheme[0]):], "/")
	if !bucketPattern.MatchString(bucket) {
		return Location{}, errors.New("s3:// must be followed by a bucket's name (letters, digits, dots and hyphens); " +
			"a server's address goes in s3.endpoint, and credentials in the environment")
	}
	return Location{Bucket: bucket, Prefix: strings.TrimRight(prefix, "/")}, nil
}

// String returns the location as ParseLocation reads it.
func (l Location) String() string {
	if l.Bucket == "" {
		return l.Dir
	}
	return strings.TrimRight("s3://"+l.Bucket+"/"+l.Prefix, "/")
}
