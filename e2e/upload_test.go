package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/reprint/reprint/internal/testenv/faultproxy"
	"github.com/reprint/reprint/internal/testenv/servers"
)

func (s *site) wantSettings(want string) {
	s.t.Helper()
	head := s.head(versionKey(1, "thumb"))
	if got := fmt.Sprintf("%s|%s|%s|%v", aws.ToString(head.CacheControl), head.ServerSideEncryption, head.StorageClass, head.Metadata); got != want {
		s.t.Errorf("stored with %s, want %s", got, want)
	}
}

// linesToAdd returns the YAML that a refusal suggests.
func linesToAdd(r result) string {
	return regexp.MustCompile(`upload:\n(  .*\n)+`).FindString(r.stderr)
}

func TestSettingsThatAJobWouldDropStopIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, 3)
	s.extend("upload: {cache_control: 'public, max-age=60', kms_key: " + servers.KMSKey + ", storage_class: REDUCED_REDUNDANCY, metadata: {by: us}}")
	s.job(0, "run")
	s.wantSettings("public, max-age=60|aws:kms|REDUCED_REDUNDANCY|map[by:us]")
	s.proxy.ResetCounts()

	s.write("job.yaml", []byte(siteJob))
	refusal := s.job(1, "run").says("cache_control", "encryption", "kms_key", "none")
	s.wantWritten()
	s.extend(linesToAdd(refusal))
	s.job(0, "run").counted(counts{Done: 3})
	s.wantSettings("public, max-age=60|aws:kms||map[]")

	s.write("job.yaml", []byte(siteJob+"upload: {cache_control: none, encryption: none}"))
	s.job(0, "run").counted(counts{Done: 3})
	s.wantSettings("|||map[]")
}

// MinIO has no object ACLs, so the proxy answers as AWS does.
func TestAPublicGrantIsNeverDroppedOrAddedUnasked(t *testing.T) {
	t.Parallel()
	s := newSite(t, 2)
	var sent atomic.Value
	s.proxy.SetHook(func(w http.ResponseWriter, r *http.Request) faultproxy.Fault {
		if r.Method == http.MethodPut {
			sent.Store(r.Header.Get("X-Amz-Acl"))
		}
		if !r.URL.Query().Has("acl") {
			return faultproxy.Pass
		}
		_, _ = io.WriteString(w, `<AccessControlPolicy><AccessControlList><Grant><Grantee>
			<URI>http://acs.amazonaws.com/groups/global/AllUsers</URI></Grantee><Permission>READ</Permission>
			</Grant></AccessControlList></AccessControlPolicy>`)
		return faultproxy.Answered
	})
	wantSent := func(want string) {
		t.Helper()
		if got := sent.Swap("nothing"); got != want {
			t.Errorf("uploads had the ACL %q, want %q", got, want)
		}
	}
	s.job(0, "run")
	wantSent("")
	refusal := s.job(1, "run", "--restart")
	wantSent("nothing")
	s.extend(linesToAdd(refusal))
	s.job(0, "run")
	wantSent("public-read")
	s.edit(`"public-read"`, "none")
	s.job(0, "run")
	wantSent("")
}
