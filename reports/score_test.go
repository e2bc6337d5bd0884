package reports

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fitproof.example/fitproof"
)

// largeEvidence writes a file of 50 gates in which every cell has a fractional level, a source, a date and a note.
func largeEvidence(b *testing.B, candidates int) string {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	each := func(n int, item func(i int) string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, ",\n")
	}
	gate := func(g int) string { return fmt.Sprintf(`{"id": "g%d", "adapter": "adapter number %[1]d"}`, g) }
	candidate := func(c int) string {
		return fmt.Sprintf(`{"id": "c%d", "evidence": {%s}}`, c, each(50, func(g int) string {
			return fmt.Sprintf(`"g%d": {"level": %.2f, "source": "https://example.invalid/c%d/g%[1]d", "checked": "2026-07-01", "note": "A short note"}`,
				g, 2*random.Float64(), c)
		}))
	}
	path := filepath.Join(b.TempDir(), "evidence.json")
	src := fmt.Sprintf(`{"version": 1, "reviewed": "2026-07-27", "gates": [%s], "candidates": [%s]}`, each(50, gate), each(candidates, candidate))
	if err := os.WriteFile(path, []byte(src), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkScore is all of the score command but starting the process.
func BenchmarkScore(b *testing.B) {
	for _, candidates := range []int{1000, 10_000} {
		path := largeEvidence(b, candidates)
		for _, o := range []Output{{Format: Table, Width: 120}, {Format: Table, Width: 2000}, {Format: JSON}, {Format: Markdown}, {Format: CSV}} {
			b.Run(fmt.Sprintf("candidates=%d/format=%s/width=%d", candidates, o.Format, o.Width), func(b *testing.B) {
				o.Writer = io.Discard
				for b.Loop() {
					in, err := fitproof.Load(fitproof.Options{Evidence: path})
					if err == nil {
						err = o.Score(in.Score())
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
