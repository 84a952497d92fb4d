package e2e

import "testing"

func TestRowsBecomeVersions(t *testing.T) {
	t.Parallel()
	s := newSite(t, 5)
	s.job(0, "run").counted(counts{Done: 5})
	s.wantComplete()
}
