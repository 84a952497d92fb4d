package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/reprint/reprint/internal/shard"
)

// runShard gives each shard a state of its own, as machines with no common database have.
func (s *site) runShard(index, count int) result {
	s.t.Helper()
	return s.job(0, "run", "--shard", fmt.Sprintf("%d/%d", index, count), "--state", fmt.Sprintf("shard-%d.db", index))
}

func TestShardsCoverEveryRowOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, 60)
	done := 0
	for index := 1; index <= 3; index++ {
		done += decode[counts](s.runShard(index, 3)).Done
	}
	if s.wantComplete(); done != 60 || s.proxy.Total(http.MethodPut) != 120 {
		t.Errorf("the shards made %d images with %d uploads", done, s.proxy.Total(http.MethodPut))
	}
	if tables := s.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'reprint'"); len(tables) > 0 {
		t.Errorf("the rows' database gained %q", tables)
	}

	// With one more, the old shards have nothing to make.
	moved := 0
	for id := 1; id <= 60; id++ {
		if shard.Of(strconv.Itoa(id), 4) == 4 {
			moved++
		}
	}
	for index := 1; index <= 3; index++ {
		if got := decode[counts](s.runShard(index, 4)); got.Done > 0 {
			t.Errorf("shard %d remade %d images", index, got.Done)
		}
	}
	s.runShard(4, 4).counted(counts{Done: moved})
}

func TestFewerShardsStartOver(t *testing.T) {
	t.Parallel()
	s := newSite(t, 60)
	s.runShard(1, 3)
	s.runShard(2, 3)
	s.runShard(1, 2).says("fewer shards")
	s.runShard(2, 2)
	s.wantComplete()
}

func TestStatusNamesTheShardsThatHaveNotRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, 20)
	s.job(0, "run", "--shard", "2/3")
	s.job(0, "status").says(`"missing_shards":[1,3]`, `"state":"partly finished"`)
	s.job(2, "run", "--shard", "0/3").says("counting from 1")
}
