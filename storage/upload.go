package storage

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// None is the value of an upload option that is meant to be left out, even where the
// objects being replaced have it.
const None = "none"

const maxMetadataBytes = 2048 // S3's limit on names and values together

// UploadOptions are sent with every S3 upload. An empty field is unset; see None.
type UploadOptions struct {
	ACL          string // a canned ACL, such as public-read
	CacheControl string
	StorageClass string
	Encryption   string // AES256, aws:kms or aws:kms:dsse
	KMSKey       string // implies aws:kms
	Metadata     map[string]string
}

var metadataName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

// Validate reports options that S3 would refuse, under their names in the job file.
func (u UploadOptions) Validate() error {
	problems := []error{
		oneOf("acl", u.ACL, types.ObjectCannedACL("").Values()),
		oneOf("storage_class", u.StorageClass, types.StorageClass("").Values()),
		oneOf("encryption", u.Encryption, []types.ServerSideEncryption{
			types.ServerSideEncryptionAes256, types.ServerSideEncryptionAwsKms, types.ServerSideEncryptionAwsKmsDsse,
		}),
		headerValue("cache_control", u.CacheControl),
		headerValue("kms_key", u.KMSKey),
	}
	if given(u.KMSKey) && u.Encryption != "" && !isKMS(u.Encryption) {
		problems = append(problems, fmt.Errorf("upload.kms_key needs encryption aws:kms, not %s", u.Encryption))
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(u.Metadata)) {
		if !metadataName.MatchString(name) {
			problems = append(problems,
				fmt.Errorf("upload.metadata name %q may hold only letters, digits, dots, hyphens and underscores", name))
		}
		problems = append(problems, headerValue("metadata."+name, u.Metadata[name]))
		size += len(name) + len(u.Metadata[name])
	}
	if size > maxMetadataBytes {
		problems = append(problems, fmt.Errorf("upload.metadata is %d bytes, and S3 allows %d", size, maxMetadataBytes))
	}
	return errors.Join(problems...)
}

// request returns an upload request that carries the options and nothing else.
func (u UploadOptions) request() *s3.PutObjectInput {
	input := &s3.PutObjectInput{Metadata: u.Metadata}
	if given(u.ACL) {
		input.ACL = types.ObjectCannedACL(u.ACL)
	}
	if given(u.CacheControl) {
		input.CacheControl = &u.CacheControl
	}
	if given(u.StorageClass) {
		input.StorageClass = types.StorageClass(u.StorageClass)
	}
	if given(u.KMSKey) {
		input.SSEKMSKeyId, input.ServerSideEncryption = &u.KMSKey, types.ServerSideEncryptionAwsKms
	}
	if given(u.Encryption) {
		input.ServerSideEncryption = types.ServerSideEncryption(u.Encryption)
	}
	return input
}

func given(option string) bool { return option != "" && option != None }

func isKMS(encryption string) bool { return strings.HasPrefix(encryption, "aws:kms") }

func oneOf[T ~string](name, value string, allowed []T) error {
	if !given(value) || slices.Contains(allowed, T(value)) {
		return nil
	}
	return fmt.Errorf("upload.%s is %q: use %s or one of %v", name, value, None, allowed)
}

func headerValue(name, value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }) {
		return fmt.Errorf("upload.%s travels in an HTTP header, so it must be one line of ASCII text", name)
	}
	return nil
}
