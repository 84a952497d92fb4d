package conflict

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Enough claims to spill, with addresses that are rare, shared across blocks, and repeated past a tidying.
func TestTheIndexAnswersAsAMapWould(t *testing.T) {
	x, err := openIndex()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	model := map[uint64][]claim{}
	draw := func(addresses, sources int) claim {
		c := claim{
			Address: hash(strconv.Itoa(random.IntN(addresses))), Source: uint64(random.IntN(sources)),
			Version: []string{"", "thumb"}[random.IntN(2)], Row: strings.Repeat("é", random.IntN(200)),
		}
		if !slices.ContainsFunc(model[c.Address], c.same) {
			model[c.Address] = append(model[c.Address], c)
		}
		return c
	}
	for _, shape := range []struct{ claims, addresses, sources int }{{25_000, 10_000, 3}, {2000, 5, 100}, {110_000, 1, 1}} {
		for range shape.claims {
			if err := x.load([]claim{draw(shape.addresses, shape.sources)}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := x.sort(t.Context()); err != nil {
		t.Fatal(err)
	}
	for range 2000 {
		if err := x.add([]claim{draw(12_000, 4)}); err != nil {
			t.Fatal(err)
		}
	}
	for n := range 13_000 {
		address := hash(strconv.Itoa(n))
		got, err := x.lookup(address)
		want := model[address]
		if err != nil || len(got) != min(len(want), mostClaims) {
			t.Fatalf("address %d has %d claims, want %d: %v", n, len(got), len(want), err)
		}
		for i, c := range got {
			if !slices.ContainsFunc(want, c.same) || slices.ContainsFunc(got[:i], c.same) {
				t.Fatalf("address %d has the claim %+v", n, c)
			}
		}
	}
	if err := x.close(); err != nil {
		t.Fatal(err)
	}
}
