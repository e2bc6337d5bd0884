package smaa

import (
	"math/big"
	"math/bits"
	"slices"
)

// maxSet is how many vertices, and how many walls, a polytope may have: sets
// of either are kept in one word.
const maxSet = 64

// A vertex is the weighting ray/sum, kept in whole numbers.
type vertex struct {
	ray   []*big.Int
	sum   *big.Int
	walls uint64 // the walls on which it lies
}

// A polytope is a convex set of weightings. With no vertices it is empty.
type polytope struct {
	vertices []vertex
	walls    int
}

// simplex is all weightings of n gates.
func simplex(n int) polytope {
	p := polytope{walls: n}
	for g := range n {
		ray := slices.Repeat([]*big.Int{new(big.Int)}, n)
		ray[g] = big.NewInt(1)
		p.vertices = append(p.vertices, vertex{ray, ray[g], (1<<n - 1) &^ (1 << g)})
	}
	return p
}

func (p polytope) fits() bool { return len(p.vertices) <= maxSet && p.walls <= maxSet }

// split cuts p into the parts where normal·w is positive and negative. It is
// one step of the double description method.
func (p polytope) split(normal []*big.Int) (positive, negative polytope) {
	side := make([]*big.Int, len(p.vertices))
	var onPlane []vertex
	for i, v := range p.vertices {
		side[i] = dot(normal, v.ray)
		switch side[i].Sign() {
		case 1:
			positive.vertices = append(positive.vertices, v)
		case -1:
			negative.vertices = append(negative.vertices, v)
		default:
			onPlane = append(onPlane, v)
		}
	}
	if len(negative.vertices) == 0 {
		return p, polytope{}
	}
	if len(positive.vertices) == 0 {
		return polytope{}, p
	}
	for i, u := range p.vertices {
		for j, v := range p.vertices {
			if side[i].Sign() > 0 && side[j].Sign() < 0 && p.isEdge(i, j) {
				onPlane = append(onPlane, crossing(u, v, side[i], side[j]))
			}
		}
	}
	for i := range onPlane {
		onPlane[i].walls |= 1 << p.walls
	}
	return polytope{append(positive.vertices, onPlane...), p.walls + 1},
		polytope{append(negative.vertices, onPlane...), p.walls + 1}
}

// isEdge reports whether two vertices are the only ones on the walls that they share.
func (p polytope) isEdge(i, j int) bool {
	shared := p.vertices[i].walls & p.vertices[j].walls
	for k, v := range p.vertices {
		if k != i && k != j && v.walls&shared == shared {
			return false
		}
	}
	return true
}

// crossing is where the edge from u to v meets a plane on which they have the
// values atU > 0 > atV.
func crossing(u, v vertex, atU, atV *big.Int) vertex {
	c := vertex{ray: make([]*big.Int, len(u.ray)), sum: new(big.Int), walls: u.walls & v.walls}
	var divisor, term big.Int
	for g := range c.ray {
		c.ray[g] = new(big.Int).Mul(atU, v.ray[g])
		c.ray[g].Sub(c.ray[g], term.Mul(atV, u.ray[g]))
		divisor.GCD(nil, nil, &divisor, c.ray[g])
	}
	for _, x := range c.ray {
		c.sum.Add(c.sum, x.Quo(x, &divisor))
	}
	return c
}

// triangulate yields simplices that fill p, each as the indexes of its corners.
func (p polytope) triangulate(yield func([]int) bool) {
	onWall := make([]uint64, p.walls)
	for i, v := range p.vertices {
		for wall := range onWall {
			onWall[wall] |= (v.walls >> wall & 1) << i
		}
	}
	n := len(p.vertices[0].ray)
	// A face is the union of the cones from its first vertex over its other facets.
	var pull func(face uint64, corners []int) bool
	pull = func(face uint64, corners []int) bool {
		if len(corners)+bits.OnesCount64(face) == n {
			for ; face != 0; face &= face - 1 {
				corners = append(corners, bits.TrailingZeros64(face))
			}
			return yield(corners)
		}
		apex := bits.TrailingZeros64(face)
		for _, facet := range facets(face, onWall) {
			if facet>>apex&1 == 0 && !pull(facet, append(corners, apex)) {
				return false
			}
		}
		return true
	}
	pull(1<<len(p.vertices)-1, make([]int, 0, n))
}

// facets are the largest proper parts of a face that lie on one wall.
func facets(face uint64, onWall []uint64) []uint64 {
	var found []uint64
	for _, wall := range onWall {
		part := face & wall
		if part == face || slices.ContainsFunc(found, func(f uint64) bool { return part&f == part }) {
			continue
		}
		found = append(slices.DeleteFunc(found, func(f uint64) bool { return part&f == f }), part)
	}
	return found
}

// volume is the share of all weightings that a simplex holds.
func (p polytope) volume(corners []int) *big.Rat {
	n := len(corners)
	m := make([][]big.Int, n)
	scale := big.NewInt(1)
	for i, corner := range corners {
		v := p.vertices[corner]
		m[i] = make([]big.Int, n)
		for j, x := range v.ray {
			m[i][j].Set(x)
		}
		scale.Mul(scale, v.sum)
	}
	// Bareiss elimination: every division is exact. A simplex is never flat, so there is always a pivot.
	previous := big.NewInt(1)
	var a, b big.Int
	for k := range n - 1 {
		pivot := k + slices.IndexFunc(m[k:], func(row []big.Int) bool { return row[k].Sign() != 0 })
		m[k], m[pivot] = m[pivot], m[k]
		for i := k + 1; i < n; i++ {
			for j := k + 1; j < n; j++ {
				a.Sub(a.Mul(&m[i][j], &m[k][k]), b.Mul(&m[i][k], &m[k][j]))
				m[i][j].Quo(&a, previous)
			}
		}
		previous = &m[k][k]
	}
	return new(big.Rat).SetFrac(a.Abs(&m[n-1][n-1]), scale)
}

func dot(a, b []*big.Int) *big.Int {
	total, term := new(big.Int), new(big.Int)
	for i := range a {
		total.Add(total, term.Mul(a[i], b[i]))
	}
	return total
}

// whole scales a row of fractions to whole numbers.
func whole(row []*big.Rat) []*big.Int {
	scale := big.NewInt(1)
	for _, x := range row {
		scale.Mul(scale, new(big.Rat).SetFrac(scale, x.Denom()).Denom())
	}
	out := make([]*big.Int, len(row))
	for i, x := range row {
		out[i] = new(big.Int).Quo(scale, x.Denom())
		out[i].Mul(out[i], x.Num())
	}
	return out
}
