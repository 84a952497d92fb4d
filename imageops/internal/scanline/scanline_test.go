package scanline

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

// everyWidth calls check with a source of random rows, at each width around the assembly's steps.
func everyWidth(t *testing.T, check func(n int, row func(n int) []byte) (got, want []byte)) {
	t.Helper()
	random := rand.NewChaCha8([32]byte{})
	row := func(n int) []byte {
		b := make([]byte, n+n%7)
		_, _ = random.Read(b) // It never fails.
		return b[n%7:]
	}
	for n := 1; n <= 140; n++ {
		if got, want := check(n, row); !bytes.Equal(got, want) {
			t.Fatalf("width %d:\n got %v\nwant %v", n, got, want)
		}
	}
}

func TestMixMatchesItsOwnTail(t *testing.T) {
	w := NewWeights(1.164, -0.392, 2.017, -130)
	everyWidth(t, func(n int, row func(int) []byte) (got, want []byte) {
		got, want = row(n), row(n)
		a, b, c := row(n), row(n), row(n)
		Mix(got, a, b, c, w)
		for x := range want {
			Mix(want[x:x+1], a[x:], b[x:], c[x:], w)
			exact := min(max(1.164*float64(a[x])-0.392*float64(b[x])+2.017*float64(c[x])-130, 0), 255)
			if math.Abs(float64(want[x])-exact) > 0.55 {
				t.Fatalf("got %d for %.2f", want[x], exact)
			}
		}
		return got, want
	})
}

func TestShiftIsAMixInPlace(t *testing.T) {
	everyWidth(t, func(n int, row func(int) []byte) (got, want []byte) {
		got, by := row(n), row(n)
		want = bytes.Clone(got)
		Shift(got, got, by)
		Mix(want, want, by, by, NewWeights(1, 1, 0, -128))
		return got, want
	})
}

func TestAlphaArithmeticIsExactForEveryPair(t *testing.T) {
	samples, alpha := make([]byte, 1<<16), make([]byte, 1<<16)
	for i := range samples {
		samples[i], alpha[i] = byte(i), byte(i>>8)
	}
	scaled, unscaled := bytes.Clone(samples), bytes.Clone(samples)
	Premultiply(scaled, alpha)
	Unpremultiply(unscaled, samples, alpha)
	for i, s := range samples {
		a := alpha[i]
		if want := byte(math.Round(float64(s) * float64(a) / 255)); scaled[i] != want || Scale(s, a) != want {
			t.Fatalf("%d times %d: got %d, want %d", s, a, scaled[i], want)
		}
		if want := byte(math.Round(float64(min(s, a)) * 255 / float64(max(a, 1)))); unscaled[i] != want || Unscale(s, a) != want {
			t.Fatalf("%d over %d: got %d, want %d", s, a, unscaled[i], want)
		}
	}
}

func TestInterleavingRoundTrips(t *testing.T) {
	for channels := 3; channels <= 4; channels++ {
		everyWidth(t, func(n int, row func(int) []byte) (got, want []byte) {
			got, want = row(n*channels), row(n*channels)
			rows := [][]byte{row(n), row(n), row(n), row(n)}[:channels]
			Deinterleave(rows, want)
			for i, sample := range want {
				if rows[i%channels][i/channels] != sample {
					t.Fatalf("%d channels, width %d: sample %d went astray", channels, n, i)
				}
			}
			Interleave(got, rows)
			return got, want
		})
	}
}

func TestHalveAndDouble(t *testing.T) {
	everyWidth(t, func(n int, row func(int) []byte) (got, want []byte) {
		upper, lower, half := row(2*n), row(2*n), row(n)
		got, want = row(2*n-n%2), row(2*n-n%2)
		Halve(half, upper, lower)
		Double(got, half)
		for x := range want {
			want[x] = byte((int(upper[x&^1]) + int(upper[x|1]) + int(lower[x&^1]) + int(lower[x|1]) + 2) / 4)
		}
		return got, want
	})
}

// predict follows the words of the PNG standard.
func predict(p Predictor, row, above []byte, x, pixel int) byte {
	a, b, c := 0, int(above[x]), 0
	if x >= pixel {
		a, c = int(row[x-pixel]), int(above[x-pixel])
	}
	nearest := a
	for _, other := range []int{b, c} {
		if math.Abs(float64(a+b-c-other)) < math.Abs(float64(a+b-c-nearest)) {
			nearest = other
		}
	}
	return byte([]int{0, a, b, (a + b) / 2, nearest}[p])
}

func TestPredictorsFollowTheStandard(t *testing.T) {
	for _, pixel := range []int{1, 2, 3, 4, 6, 8} {
		for p := None; p <= Paeth; p++ {
			everyWidth(t, func(n int, row func(int) []byte) (got, want []byte) {
				n *= pixel
				got, want = row(n), row(n)
				above, residuals := row(n), row(n)
				for x := range want {
					residuals[x] = want[x] - predict(p, want, above, x, pixel)
				}
				if PaethResiduals(got, want, above, pixel); p == Paeth && !bytes.Equal(got, residuals) {
					t.Fatalf("residuals differ for %d bytes in pixels of %d", n, pixel)
				}
				Restore(got, residuals, above, pixel, p)
				return got, want
			})
		}
	}
}
