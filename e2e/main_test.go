// Package e2e tests the reprint binary as its users run it, against real Postgres and MinIO.
package e2e

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"
)

// binary is the reprint under test. TestMain builds it.
var binary string

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them fit than there are CPUs. The command line still overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(max(8, runtime.GOMAXPROCS(0)))); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "reprint-e2e")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "reprint")
	status := 1
	if err := build(); err != nil {
		log.Print(err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// build uses the tests' own -race and -tags, so the race detector watches the binary too.
func build() error {
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", binary}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-race" || setting.Key == "-tags" {
				args = append(args, setting.Key+"="+setting.Value)
			}
		}
	}
	if said, err := exec.CommandContext(context.Background(), "go", append(args, "../cmd/reprint")...).CombinedOutput(); err != nil {
		return fmt.Errorf("building reprint: %w\n%s", err, said)
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
