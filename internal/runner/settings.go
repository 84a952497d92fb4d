package runner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/reprint/reprint/storage"
)

// After the first page, one key in surveyEvery is looked at, which keeps the extra requests to a few percent.
const surveyEvery = 64

// SettingsError refuses to replace objects whose access, caching or encryption the job would drop.
type SettingsError struct{ Dropped []storage.Setting }

func (e *SettingsError) Error() string {
	var text strings.Builder
	text.WriteString("the objects about to be replaced have settings that this job would drop; to keep them, add to the job file:\n\nupload:\n")
	previous := ""
	for _, setting := range e.Dropped {
		alternative := ""
		if setting.Name == previous {
			alternative = "# or "
		}
		fmt.Fprintf(&text, "  %s%s: %q  # as on %q\n", alternative, setting.Name, setting.Value, setting.Key)
		previous = setting.Name
	}
	text.WriteString("\nTo drop a setting, give it the value none.")
	return text.String()
}

// CheckSettings returns a *SettingsError if writing the keys would drop settings of the objects there.
func CheckSettings(ctx context.Context, to storage.Store, keys []string) error {
	dropped, err := storage.DroppedSettings(ctx, to, keys)
	if err == nil && len(dropped) > 0 {
		return &SettingsError{Dropped: dropped}
	}
	return err
}

func (s *Session) checkSettings(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	if s.surveyed.Load() {
		rand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		keys = keys[:1+len(keys)/surveyEvery]
	}
	err := CheckSettings(ctx, s.Catalog.To, keys)
	s.surveyed.Store(err == nil)
	return err
}
