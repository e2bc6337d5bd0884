package weights_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"fitproof.example/fitproof/evidence"
	"fitproof.example/fitproof/weights"
)

// TestRankAgreesWithItsDefinition works each total and rank out the slow way, on matrices that often tie.
func TestRankAgreesWithItsDefinition(t *testing.T) {
	fraction := rapid.Custom(func(t *rapid.T) *big.Rat {
		return big.NewRat(rapid.Int64Range(0, 2).Draw(t, "n"), rapid.SampledFrom([]int64{1, 1, 3, 10}).Draw(t, "d"))
	})
	rapid.Check(t, func(t *rapid.T) {
		f := &evidence.File{MaxLevel: big.NewRat(2, 1)}
		w := weights.Workload{ID: "w", Weights: map[string]*big.Rat{}, FitBonus: fraction.Draw(t, "bonus"),
			Minimum: map[string]*big.Rat{"0": fraction.Draw(t, "minimum")}}
		for g := range rapid.IntRange(1, 4).Draw(t, "gates") {
			f.Gates = append(f.Gates, evidence.Gate{ID: fmt.Sprint(g)})
			w.Weights[fmt.Sprint(g)] = fraction.Draw(t, "weight")
		}
		totals, in := map[string]*big.Rat{}, map[string]bool{}
		for i := range rapid.IntRange(1, 6).Draw(t, "candidates") {
			c, total := evidence.Candidate{ID: fmt.Sprint(i)}, new(big.Rat)
			if rapid.Bool().Draw(t, "fits") {
				c.Fits = []string{"w"}
				total.Set(w.FitBonus)
			}
			for _, g := range f.Gates {
				level := fraction.Draw(t, "level")
				c.Cells = append(c.Cells, evidence.Cell{Level: level})
				total.Add(total, new(big.Rat).Mul(level, w.Weights[g.ID]))
			}
			f.Candidates, totals[c.ID], in[c.ID] = append(f.Candidates, c), total, c.Cells[0].Level.Cmp(w.Minimum["0"]) >= 0
		}
		score, last := weights.Rank(f, w, time.Time{}), 0
		for _, st := range score.Ranking {
			want := 1
			for id, total := range totals {
				if in[id] && total.Cmp(totals[st.ID]) > 0 {
					want++
				}
			}
			if st.Total.Cmp(totals[st.ID]) != 0 || (st.Rank != nil) != in[st.ID] || in[st.ID] && (*st.Rank != want || want < last) {
				t.Fatalf("%+v, want the total %s and the rank %d", st, totals[st.ID], want)
			}
			if slices.Contains(score.Winners, st.ID) != (in[st.ID] && want == 1) {
				t.Fatalf("the winners are %v, and %s has the rank %d", score.Winners, st.ID, want)
			}
			if last = want; !in[st.ID] {
				last = len(totals) + 1 // nobody who is still in may follow
			}
		}
	})
}
