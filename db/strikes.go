package db

import "context"

// Strikes returns how often a process has died while decoding each original, by its digest.
func (s *State) Strikes(ctx context.Context) (map[string]int, error) {
	type entry struct {
		original string
		strikes  int
	}
	entries, err := query(ctx, s, func(e *entry) []any { return []any{&e.original, &e.strikes} },
		"SELECT original, strikes FROM reprint.strikes WHERE job = $1")
	strikes := make(map[string]int, len(entries))
	for _, e := range entries {
		strikes[e.original] = e.strikes
	}
	return strikes, err
}

// SetStrikes stores an original's strikes, and forgets it at zero.
func (s *State) SetStrikes(ctx context.Context, original string, strikes int) error {
	return s.write(ctx, func(t tx) error {
		if strikes == 0 {
			return t.exec("DELETE FROM reprint.strikes WHERE job = $1 AND original = $2", original)
		}
		return t.exec(`INSERT INTO reprint.strikes (job, original, strikes) VALUES ($1, $2, $3)
			ON CONFLICT (job, original) DO UPDATE SET strikes = $3`, original, strikes)
	})
}

// CapStrikes lowers every count above most to it.
func (s *State) CapStrikes(ctx context.Context, most int) error {
	return s.write(ctx, func(t tx) error {
		return t.exec("UPDATE reprint.strikes SET strikes = $2 WHERE job = $1 AND strikes > $2", most)
	})
}
