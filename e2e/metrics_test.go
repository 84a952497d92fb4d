package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestMetricsAndJSONLogs(t *testing.T) {
	t.Parallel()
	s := newSite(t, 8)
	s.bucket.Delete(originalKey(2))
	g := s.gateDownloads(5)
	p := s.startJob("run", "--metrics", "0", "--log-format", "json", "--download-workers", "1", "--upload-workers", "3")
	p.awaitLog("serving metrics")
	base := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(p.stderr.String())
	get := func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, base+path, nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		return string(body)
	}
	p.await("count four images", func() bool { return strings.Contains(get("/metrics"), `reprint_images_total{result="done"} 4`) })
	result{t: t, stdout: get("/metrics") + get("/healthz")}.says(
		`reprint_images_total{result="failed"} 1`, `reprint_bytes_total{stage="upload"}`, "reprint_retries_total 0",
		`reprint_stage_seconds_total{stage="process"}`, `reprint_stage_queue_depth{stage="download"} 2`, `reprint_stage_workers{stage="upload"} 3`, "\nok\n")
	g.open()
	for line := range strings.Lines(p.wait(3).says(`"cause":"missing"`, "Finished in").stderr) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this line of the log is not JSON: %s", line)
		}
	}
}
