package storage_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/internal/testenv/servers"
	"github.com/reprint/reprint/storage"
)

// proxied returns a bucket behind a fault proxy, with the environment pointing at it.
func proxied(t *testing.T) (*testenv.Bucket, *faultproxy.Proxy) {
	t.Helper()
	bucket := testenv.S3(t)
	proxy := bucket.Proxy(1)
	bucket.Setenv()
	return bucket, proxy
}

func refuseAll(status int, code string) faultproxy.Hook {
	return func(w http.ResponseWriter, _ *http.Request) faultproxy.Fault {
		return faultproxy.Refuse(w, status, code)
	}
}

func TestOpenNamesTheFault(t *testing.T) {
	for name, c := range map[string]struct{ variable, value, words string }{
		"wrong secret":   {"AWS_SECRET_ACCESS_KEY", "wrong", "rejects the credentials"},
		"wrong key":      {"AWS_ACCESS_KEY_ID", "wrong", "rejects the credentials"},
		"no credentials": {"AWS_ACCESS_KEY_ID", "", "no usable AWS credentials"},
		"no scheme":      {"AWS_ENDPOINT_URL_S3", "127.0.0.1:9000", "must look like"},
		"region by name": {"AWS_REGION", "US East", "such as eu-west-1"},
		"no profile":     {"AWS_PROFILE", "absent", "AWS settings"},
	} {
		t.Run(name, func(t *testing.T) {
			bucket, _ := proxied(t)
			t.Setenv(c.variable, c.value)
			_, err := tryOpen(t, bucket.URL(), storage.Options{})
			wantStop(t, err, c.words)
		})
	}

	bucket, proxy := proxied(t)
	_, err := tryOpen(t, bucket.URL()+"-absent", writable)
	wantStop(t, err, "does not exist")
	if writes := proxy.Total(http.MethodPut); writes > 0 {
		t.Errorf("Open wrote %d times", writes)
	}
	proxy.SetHook(func(w http.ResponseWriter, _ *http.Request) faultproxy.Fault {
		_, _ = io.WriteString(w, "<html>A web console</html>")
		return faultproxy.Answered
	})
	_, err = tryOpen(t, bucket.URL(), storage.Options{})
	wantStop(t, err, "no S3 service answers")
	proxy.SetOutage(true)
	_, err = tryOpen(t, bucket.URL(), storage.Options{})
	wantStop(t, err, "no S3 service answers")

	_, err = tryOpen(t, bucket.URL(), storage.Options{Endpoint: testenv.S3OverHTTPS(t).Endpoint})
	wantStop(t, err, "AWS_CA_BUNDLE")
}

func TestOpenFollowsTheRegion(t *testing.T) {
	bucket, proxy := proxied(t)
	proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/") {
			return faultproxy.Pass
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
		return faultproxy.Refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
	})
	fill(t, open(t, bucket.URL(), writable), "a")
}

func TestBucketAddresses(t *testing.T) {
	bucket, _ := proxied(t)
	whole, part := open(t, bucket.URL()+"/", writable), open(t, bucket.URL()+"/a/b//", writable)
	if whole.Address("a/b/c") != part.Address("c") || whole.Address("")+"a/b/" != part.Address("") ||
		whole.Address("/c") != whole.Address("c") || whole.Address("C") == whole.Address("c") {
		t.Errorf("%q and %q disagree", whole.Address(""), part.Address("c"))
	}
}

func TestAMissingKeyShowsItsPrefix(t *testing.T) {
	bucket, _ := proxied(t)
	_, err := open(t, bucket.URL()+"/uploads", writable).Get(t.Context(), "uploads/a", allocate)
	if wantKind(t, err, storage.Missing); !strings.Contains(fmt.Sprint(err), bucket.URL()+"/uploads/uploads/a") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	bucket, proxy := proxied(t)
	store := open(t, bucket.URL(), writable)
	for code, kind := range map[string]storage.Kind{"AccessDenied": storage.Denied, "InvalidObjectState": storage.Archived} {
		proxy.SetHook(refuseAll(http.StatusForbidden, code))
		_, err := store.Get(t.Context(), "a", allocate)
		wantKind(t, err, kind)
	}
	for _, c := range []struct {
		status      int
		code, words string
		reads       bool
	}{
		{http.StatusBadRequest, "ExpiredToken", "expired", true},
		{http.StatusForbidden, "InvalidAccessKeyId", "rejects the credentials", true},
		{http.StatusForbidden, "AccessDenied", "s3:PutObject", false},
		{http.StatusBadRequest, "AccessControlListNotSupported", "upload.acl", false},
		{http.StatusInsufficientStorage, "XMinioStorageFull", "is full", false},
	} {
		proxy.SetHook(refuseAll(c.status, c.code))
		wantStop(t, store.Put(t.Context(), "a", nil, ""), c.words)
		if c.reads {
			_, err := store.Get(t.Context(), "a", allocate)
			wantStop(t, err, c.words)
			_, err = store.Stat(t.Context(), "a")
			wantStop(t, err, c.words)
		}
	}
	proxy.SetHook(nil)
	bucket.Remove()
	_, err := store.Stat(t.Context(), "a")
	wantStop(t, err, "does not exist")
	_, err = store.Get(t.Context(), "a", allocate)
	wantStop(t, err, "does not exist")
}

func TestUploadOptionsArrive(t *testing.T) {
	bucket, _ := proxied(t)
	fill(t, open(t, bucket.URL(), storage.Options{Upload: storage.UploadOptions{
		ACL: storage.None, CacheControl: "max-age=60", StorageClass: "REDUCED_REDUNDANCY",
		KMSKey: servers.KMSKey, Metadata: map[string]string{"made-by": "reprint"},
	}}), "a")
	head, err := bucket.Client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: &bucket.Name, Key: new("a")})
	must(t, err)
	got := fmt.Sprintln(aws.ToString(head.ContentType), aws.ToString(head.CacheControl), head.StorageClass, head.ServerSideEncryption, head.Metadata)
	if got != "image/jpeg max-age=60 REDUCED_REDUNDANCY aws:kms map[made-by:reprint]\n" {
		t.Errorf("stored with %s", got)
	}
}

func TestUploadOptionsAreValidated(t *testing.T) {
	for words, options := range map[string]storage.UploadOptions{
		"public-read":   {ACL: "public"},
		"STANDARD_IA":   {StorageClass: "cold"},
		"AES256":        {Encryption: "yes"},
		"needs":         {Encryption: "AES256", KMSKey: "k"},
		"cache_control": {CacheControl: "a\r\nX-Other: b"},
		"letters":       {Metadata: map[string]string{"a b": "c"}},
		"2048":          {Metadata: map[string]string{"a": strings.Repeat("c", 2048)}},
	} {
		wantStop(t, options.Validate(), words)
	}
}

func TestBytesDamagedInTransitAreSentAgain(t *testing.T) {
	bucket, proxy := proxied(t)
	proxy.SetHook(func(_ http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.Method == http.MethodPut && proxy.Total(http.MethodPut) == 1 {
			r.Body = io.NopCloser(strings.NewReader("kez"))
		}
		return faultproxy.Pass
	})
	fill(t, open(t, bucket.URL(), writable), "key")
	if got := string(bucket.Get("key")); got != "key" {
		t.Errorf("stored %q", got)
	}
}

func TestDroppedSettings(t *testing.T) {
	const publicACL = `<AccessControlPolicy><AccessControlList><Grant><Grantee>
		<URI>http://acs.amazonaws.com/groups/global/AllUsers</URI></Grantee><Permission>READ</Permission>
		</Grant></AccessControlList></AccessControlPolicy>`
	const kmsDefault = `<ServerSideEncryptionConfiguration><Rule><ApplyServerSideEncryptionByDefault>
		<SSEAlgorithm>aws:kms</SSEAlgorithm><KMSMasterKeyID>` + servers.KMSKey + `</KMSMasterKeyID>
		</ApplyServerSideEncryptionByDefault></Rule></ServerSideEncryptionConfiguration>`
	bucket, proxy := proxied(t)
	fill(t, open(t, bucket.URL(), storage.Options{Upload: storage.UploadOptions{CacheControl: "max-age=9", KMSKey: servers.KMSKey}}), "a", "b")

	for name, c := range map[string]struct {
		upload  storage.UploadOptions
		answers map[string]string // MinIO has no object ACLs, so the proxy plays AWS
		want    string
	}{
		"unset":          {want: "cache_control encryption kms_key"},
		"public":         {answers: map[string]string{"acl": publicACL}, want: "acl cache_control encryption kms_key"},
		"denied":         {answers: map[string]string{"acl": "", "encryption": ""}, want: "cache_control encryption kms_key"},
		"bucket default": {answers: map[string]string{"encryption": kmsDefault}, want: "cache_control"},
		"another key":    {upload: storage.UploadOptions{Encryption: "aws:kms", CacheControl: "no-store"}, want: "kms_key"},
		"none": {
			upload:  storage.UploadOptions{ACL: storage.None, CacheControl: storage.None, Encryption: storage.None},
			answers: map[string]string{"acl": publicACL},
		},
	} {
		proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
			for query, body := range c.answers {
				if r.URL.Query().Has(query) && body == "" {
					return faultproxy.Refuse(w, http.StatusForbidden, "AccessDenied")
				} else if r.URL.Query().Has(query) {
					_, _ = io.WriteString(w, body)
					return faultproxy.Answered
				}
			}
			return faultproxy.Pass
		})
		dropped, err := storage.DroppedSettings(t.Context(), open(t, bucket.URL(), storage.Options{Upload: c.upload}), []string{"a", "b", "new"})
		must(t, err)
		var names []string
		for _, setting := range dropped {
			names = append(names, setting.Name)
		}
		if strings.Join(names, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, dropped, c.want)
		}
	}
}

func TestStatManyChoosesTheCheaperWay(t *testing.T) {
	bucket, proxy := proxied(t)
	var keys []string
	for i := range 1300 {
		keys = append(keys, fmt.Sprintf("%04d.jpg", i))
	}
	store := open(t, bucket.URL(), writable)
	fill(t, store, keys...)
	if got := listAll(t, store, "", 1200); !slices.Equal(got, keys) {
		t.Errorf("listed %d keys in pages above S3's limit", len(got))
	}
	check := func(store storage.Store, present []string, maxLists, maxHeads int) {
		t.Helper()
		proxy.ResetCounts()
		found, err := storage.StatMany(t.Context(), store, append([]string{"1290.png", "zzz"}, present...))
		must(t, err)
		if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, present) {
			t.Errorf("found %d keys of %d", len(got), len(present))
		}
		if lists, heads := proxy.Count(http.MethodGet, ""), proxy.Total(http.MethodHead); lists > maxLists || heads > maxHeads {
			t.Errorf("%d keys took %d listings and %d HEADs", len(present), lists, heads)
		}
	}
	check(store, keys, 2, 0)
	check(store, keys[:3], 0, 5)
	check(store, slices.Concat(keys[:1], keys[1100:]), 2, 64)

	proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if key := faultproxy.Key(r); !slices.Contains(keys, key) {
			return faultproxy.Refuse(w, http.StatusForbidden, "AccessDenied") // as without s3:ListBucket
		}
		return faultproxy.Pass
	})
	check(store, keys[:40], 1, 42)
	check(open(t, bucket.URL(), writable), keys[:40], 0, 42)
}
