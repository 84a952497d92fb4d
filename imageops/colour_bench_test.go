package imageops

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkProfiles reports what a colour profile adds to the listing recipe, as ratios to the same
// photographs untagged. The three take turns, so that they meet the same conditions.
func BenchmarkProfiles(b *testing.B) {
	versions := []Version{recipe(b, "limit:1200x900"), recipe(b, "fill:600x400"), recipe(b, "fill:200x150")}
	for _, folder := range []string{"camera", "web"} {
		b.Run(folder, func(b *testing.B) {
			p := NewProcessor(Limits{})
			var photographs [][3][]byte
			for _, path := range must(filepath.Glob(filepath.Join(sharedFormats, "..", folder, "*.jpg"))) {
				if file := must(os.ReadFile(path)); must(p.Inspect(file)).facts.Profile == nil {
					photographs = append(photographs, [3][]byte{file, withProfile(file, sRGB()), withProfile(file, displayP3())})
				}
			}
			if photographs == nil {
				b.Skip("the photographs of ../shared are absent")
			}
			var spent [3]time.Duration
			for turn := 0; b.Loop(); {
				for _, files := range photographs {
					for i := range files {
						kind, start := (i+turn)%len(files), time.Now()
						must(p.Process(b.Context(), files[kind], versions))
						spent[kind] += time.Since(start)
					}
					turn++
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "sRGB/untagged")
			b.ReportMetric(float64(spent[2])/float64(spent[0]), "P3/untagged")
		})
	}
}
