package storage

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// sampleSize is how many existing objects DroppedSettings looks at.
const sampleSize = 32

// Setting is an upload option, by its name in the job file, that the object at Key has.
type Setting struct{ Name, Value, Key string }

// DroppedSettings samples those of the keys that exist, and reports each public grant, caching
// rule or encryption that a Put would drop because the store's option for it is unset. It gives one
// Setting for each name and value, sorted. A folder has no such settings.
func DroppedSettings(ctx context.Context, store Store, keys []string) ([]Setting, error) {
	b, ok := store.(*bucket)
	if !ok {
		return nil, nil
	}
	existing, err := StatMany(ctx, b, keys)
	if err != nil || len(existing) == 0 {
		return nil, err
	}
	s := survey{bucket: b}
	if s.fallback, err = b.defaultEncryption(ctx); err != nil {
		return nil, err
	}
	// Sorting by a hash keeps the sample from following one version's place among the keys.
	sample := slices.SortedFunc(maps.Keys(existing), func(a, b string) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b)))
	})[:min(sampleSize, len(existing))]
	if err := forEachKey(ctx, sample, s.inspect); err != nil {
		return nil, err
	}
	slices.SortFunc(s.dropped, func(a, b Setting) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value), cmp.Compare(a.Key, b.Key))
	})
	return slices.CompactFunc(s.dropped, func(a, b Setting) bool { return a.Name == b.Name && a.Value == b.Value }), nil
}

// encryption is an algorithm with its KMS key. Either may be empty.
type encryption struct{ algorithm, key string }

type survey struct {
	bucket   *bucket
	fallback encryption // what the bucket applies when an upload names none
	warnOnce sync.Once

	mu      sync.Mutex
	dropped []Setting
}

func (s *survey) inspect(ctx context.Context, key string) error {
	upload := s.bucket.options.Upload
	head, err := s.bucket.head(ctx, key)
	if err != nil {
		return err
	}
	if upload.CacheControl == "" {
		s.note("cache_control", aws.ToString(head.CacheControl), key)
	}
	lost := lostEncryption(encryption{string(head.ServerSideEncryption), aws.ToString(head.SSEKMSKeyId)}, s.fallback, upload)
	s.note("encryption", lost.algorithm, key)
	s.note("kms_key", lost.key, key)
	if upload.ACL != "" {
		return nil
	}
	acl, err := s.publicGrant(ctx, key)
	s.note("acl", acl, key)
	return err
}

func (s *survey) note(name, value, key string) {
	if value != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dropped = append(s.dropped, Setting{Name: name, Value: value, Key: key})
	}
}

// lostEncryption returns the parts of an object's encryption that an upload would not repeat.
func lostEncryption(has, fallback encryption, upload UploadOptions) encryption {
	switch {
	case given(upload.KMSKey):
		return encryption{}
	case upload.KMSKey == None:
		has.key = ""
	}
	if upload.Encryption != "" {
		if isKMS(upload.Encryption) {
			// Naming KMS without a key selects the account's own, not the bucket's.
			return encryption{key: has.key}
		}
		return encryption{}
	}
	// A bucket may name its key by the id alone, and an object always gives the whole ARN.
	sameKey := has.key == "" || has.key == fallback.key ||
		fallback.key != "" && (strings.HasSuffix(has.key, "/"+fallback.key) || strings.HasSuffix(has.key, ":"+fallback.key))
	if has.algorithm == fallback.algorithm && sameKey || !isKMS(has.algorithm) && fallback.algorithm != "" {
		return encryption{}
	}
	return has
}

func (b *bucket) defaultEncryption(ctx context.Context) (encryption, error) {
	var fallback encryption
	if b.endpoint == "" {
		fallback.algorithm = string(types.ServerSideEncryptionAes256) // the least that AWS applies
	}
	err := b.send(ctx, request{action: getEncryption, attempt: func(ctx context.Context) error {
		out, err := b.client.GetBucketEncryption(ctx, &s3.GetBucketEncryptionInput{Bucket: &b.name})
		if err != nil || out.ServerSideEncryptionConfiguration == nil {
			return b.unlessUnavailable(err)
		}
		for _, rule := range out.ServerSideEncryptionConfiguration.Rules {
			if apply := rule.ApplyServerSideEncryptionByDefault; apply != nil {
				fallback = encryption{string(apply.SSEAlgorithm), aws.ToString(apply.KMSMasterKeyID)}
			}
		}
		return nil
	}})
	return fallback, err
}

// publicGrant returns the canned ACL that opens an object to others as it is now, if any.
func (s *survey) publicGrant(ctx context.Context, key string) (string, error) {
	b := s.bucket
	var grants []types.Grant
	err := b.send(ctx, request{action: getACL, key: key, attempt: func(ctx context.Context) error {
		out, err := b.client.GetObjectAcl(ctx, &s3.GetObjectAclInput{Bucket: &b.name, Key: new(b.prefix + key)})
		if err == nil {
			grants = out.Grants
		} else if hasCode(err, codeAccessDenied) {
			s.warnOnce.Do(func() {
				b.options.Retry.Log.Warn("cannot see whether the versions being replaced are public, for lack of " +
					"s3:GetObjectAcl; if their ACLs make them so, set upload.acl to public-read")
			})
		}
		return b.unlessUnavailable(err)
	}})
	readableBy := func(group string) bool {
		return slices.ContainsFunc(grants, func(g types.Grant) bool {
			return g.Grantee != nil && strings.HasSuffix(aws.ToString(g.Grantee.URI), "/global/"+group) &&
				(g.Permission == types.PermissionRead || g.Permission == types.PermissionFullControl)
		})
	}
	switch {
	case readableBy("AllUsers"):
		return string(types.ObjectCannedACLPublicRead), nil
	case readableBy("AuthenticatedUsers"):
		return string(types.ObjectCannedACLAuthenticatedRead), nil
	}
	return "", err
}

// unlessUnavailable drops an error that only says that a setting is absent, hidden or unsupported.
func (b *bucket) unlessUnavailable(err error) error {
	status, _ := answer(err)
	if hasCode(err, "AccessControlListNotSupported") ||
		status >= http.StatusBadRequest && !transient(err) && b.remedy(err) == "" {
		return nil
	}
	return err
}
