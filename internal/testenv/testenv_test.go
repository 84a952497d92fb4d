package testenv_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/internal/testenv/servers"
)

func execute(t *testing.T, url, statement string) error {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return err
	}
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	return err
}

func TestPgBouncerReachesOnlyItsDatabase(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	if err := execute(t, url, "CREATE TABLE marks ()"); err != nil {
		t.Fatal(err)
	}
	if err := execute(t, testenv.PgBouncer(t, url), "TABLE marks"); err != nil {
		t.Errorf("through the pooler: %v", err)
	}
	if execute(t, testenv.Postgres(t), "TABLE marks") == nil {
		t.Error("a fresh database has another's table")
	}
}

func TestOwnPostgresKeepsDataAcrossRestarts(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	if err := execute(t, server.URL, "CREATE TABLE marks ()"); err != nil {
		t.Fatal(err)
	}
	server.Stop()
	if execute(t, server.URL, "TABLE marks") == nil {
		t.Error("a stopped server answers")
	}
	server.Start()
	if err := execute(t, server.URL, "TABLE marks"); err != nil {
		t.Error(err)
	}
}

func TestServerEndsWithAKilledProcess(t *testing.T) {
	t.Parallel()
	const role = "REPRINT_TEST_DOOMED"
	if os.Getenv(role) != "" {
		endpoint, err := servers.SharedS3()
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(endpoint)
		time.Sleep(time.Minute)
		return
	}
	if named := os.Getenv("REPRINT_COMPOSE"); named != "" {
		t.Skip("MinIO runs in Docker, not as our process")
	}
	temp := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), role+"=1", servers.S3Variable+"=", "TMPDIR="+temp)
	output, err := child.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	_ = child.Process.Kill()
	_ = child.Wait()
	address, ok := strings.CutPrefix(strings.TrimSpace(line), "http://")
	if !ok {
		t.Fatalf("the child said %q", line)
	}
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if left, _ := os.ReadDir(temp); len(left) == 0 {
			break
		}
		if time.Since(began) > 30*time.Second {
			t.Fatal("the server's folder is still there")
		}
	}
	if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
		_ = conn.Close()
		t.Error("the server still listens")
	}
}
