//go:build !purego

package smaa

import "golang.org/x/sys/cpu"

// maxPairwise is the number of rows up to which comparing every pair, four
// weightings at a time and without branches, is quicker than sorting.
const maxPairwise = 256

func score(out *lanes, levels []float64, weights []lanes) {
	if !cpu.X86.HasAVX2 {
		scorePortably(out, levels, weights)
		return
	}
	scoreAVX2(out, levels, weights[:len(levels)])
}

func (r *ranker) rank(places []placeLanes, scores []lanes) {
	if !cpu.X86.HasAVX2 || len(scores) > maxPairwise {
		r.rankBySorting(places, scores)
		return
	}
	for i := range scores {
		placeAVX2(&places[i], &scores[i], scores[:i], scores[i+1:])
	}
}

// scoreAVX2 is scorePortably.
//
//go:noescape
func scoreAVX2(out *lanes, levels []float64, weights []lanes)

// placeAVX2 counts the earlier rows that score at least own, and the later rows that score more.
//
//go:noescape
func placeAVX2(out *placeLanes, own *lanes, earlier, later []lanes)
