//go:build !amd64 || purego

package smaa

func score(out *lanes, levels []float64, weights []lanes) { scorePortably(out, levels, weights) }

func (r *ranker) rank(places []placeLanes, scores []lanes) { r.rankBySorting(places, scores) }
