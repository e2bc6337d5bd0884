package matrix

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// A sheet is a table, or several joined, with a row for each criterion and a column for each candidate.
//
// A list is a sheet that names no candidate in its header. It holds the weights, the totals,
// or one candidate's scores; which of these shows only beside the other tables.
type sheet struct {
	*table
	candidates  []string
	rows        []row
	weightLabel string   // the header of the weights, if they have a column
	points      bool     // the weights are the most points that a cell can have
	top         string   // of the scale, if a label gives it
	parts       []int    // the numbers of the candidates' own tables
	absorbed    []*sheet // later tables whose rows were added
}

type row struct {
	label    cell
	name     string // the label without its weight
	weight   cell
	inLabel  bool // the weight came from the label
	cells    []cell
	products []cell // score × weight, where the table shows it
	overall  bool   // it came from a table of totals, so it covers all the criteria
	section  int    // which of several joined tables it came from
}

// isList reports whether no column is named for a candidate, and turns the table if its rows are like that.
func (r *reader) isList(t *table) bool {
	generic := func(t *table) bool {
		found := false
		for j, header := range t.rows[0][1:] {
			switch label := header.text; {
			case r.isWeight(label), r.isTotal(label):
				found = true
			case !isIndex(label) && !isRemark(label) && !isCeiling(label) && r.holdsScores(t.body(j+1)):
				return false
			}
		}
		return found && !isSubheader(t.rows[0])
	}
	if generic(t) {
		return true
	}
	if t.transpose(); generic(t) {
		return true
	}
	t.transpose()
	return false
}

// holdsScores reports whether half of a column's cells are scores, or any is nothing but a number.
// So one mistyped cell is an error later on, and does not make its column vanish.
func (r *reader) holdsScores(column []cell) bool {
	scores, others := 0, 0
	for _, c := range column {
		f, ok := r.parse(c.text)
		switch {
		case r.isMissing(c):
		case !ok && !startsWithNumber(c.text):
			others++
		case ok && f.number != "" && f.remark == "":
			return true
		default:
			scores++
		}
	}
	return scores > 0 && scores >= others
}

// newSheet sorts the columns of a table whose rows are criteria.
func (r *reader) newSheet(t *table, list bool) *sheet {
	s := &sheet{table: t}
	weight := r.weightColumn(s)
	var scores, products []int
	for j, header := range t.rows[0] {
		label, last := header.text, len(scores)-1
		switch {
		case j == 0 || j == weight:
		case isWeight(label), r.isAside(label, t.body(j)), !r.holdsScores(t.body(j)):
			t.note("Left out %s, which holds no candidate's scores.", quote(label))
		case last == 1 && r.isDifference(t, j, scores[0], scores[1]):
			t.note("Left out %s, which is the difference between the two candidates.", quote(label))
		case last >= 0 && r.isProduct(t, j, scores[last], weight):
			if owner := productOwner(label, s.candidates); products[owner] < 0 {
				products[owner] = j
				t.note("Columns of score × weight are not candidates; they are checked against the scores.")
			} else {
				t.note("Left out %s, which holds no candidate's scores.", quote(label))
			}
		case r.isTotal(label) && !list && !isScoreHeader(label):
			t.note("Left out %s, which sums up a criterion and is no candidate.", quote(label))
		case label == "" && !list:
			t.fail(refuse(header.line, "name it, or delete it", "a row or column of scores has no name"))
		default:
			name, top := splitScale(label)
			scores, products = append(scores, j), append(products, -1)
			s.candidates, s.top = append(s.candidates, plainName(name)), cmp.Or(s.top, top)
		}
	}
	if !list {
		dropScoreSuffix(s.candidates)
	}
	for _, cells := range t.rows[1:] {
		s.addRow(cells, weight, scores, products)
	}
	return s
}

// isAside recognises ranks, maximums and remarks. A criterion called "Evidence" shows itself by its numbers.
func (r *reader) isAside(label string, cells []cell) bool {
	return isIndex(label) || isCeiling(label) || isRemark(label) && count(cells, r.isNumber) < len(cells)
}

func (s *sheet) addRow(cells []cell, weight int, scores, products []int) {
	label, top := splitScale(cells[0].text)
	if !isTotal(label) {
		s.top = cmp.Or(s.top, top)
	}
	w := row{label: cells[0], name: plainName(label), cells: pick(cells, scores), products: make([]cell, len(scores))}
	for i, j := range products {
		if j >= 0 {
			w.products[i] = cells[j]
		}
	}
	if weight >= 0 {
		w.weight = cells[weight]
	}
	if name, inLabel := splitLabel(label); inLabel != "" && (weight < 0 || w.weight.text == "" && !isBare(inLabel)) && !isTotal(name) {
		w.name, w.weight, w.inLabel = plainName(name), cell{text: inLabel, line: cells[0].line}, true
	}
	s.rows = append(s.rows, w)
}

// weightColumn finds the weights, or returns -1. "Weight" outranks "Priority", which outranks "Max points".
func (r *reader) weightColumn(s *sheet) int {
	tests := []func(string) bool{isPlainlyWeight, isWeight, isCeiling}
	if r.Weights == "none" {
		return -1
	} else if r.Weights != "" {
		tests = []func(string) bool{r.isWeight}
	}
	for rank, test := range tests {
		var found []int
		for j, header := range s.table.rows[0] {
			if j > 0 && test(header.text) && extent(s.body(j)) > 0 {
				found = append(found, j)
			}
		}
		if len(found) == 0 {
			continue
		}
		first := s.table.rows[0][found[0]]
		if len(found) > 1 {
			s.fail(refuse(first.line, "choose one, as in "+flag("weights", first.text),
				"both %s and %s could be the weights", quote(first.text), quote(s.table.rows[0][found[1]].text)))
		}
		s.weightLabel, s.points = first.text, rank == 2
		return found[0]
	}
	return -1
}

// isProduct recognises a column of score × weight: by its header or, if that is empty or
// repeats the candidate's name, by its place.
func (r *reader) isProduct(t *table, column, score, weight int) bool {
	label, before := t.rows[0][column].text, t.rows[0][score].text
	if mentions(label, weightedWords) && !mentions(before, weightedWords) {
		return true
	}
	if weight < 0 {
		return false
	}
	if column == score+1 && (label == "" || isTotal(label) && isScoreHeader(before)) {
		return true
	}
	if strings.HasPrefix(label, before+" ") && (mentions(label[len(before):], weightWords) || strings.Contains(label, "×")) {
		return true
	}
	// A header that is merely like one needs the numbers to bear it out.
	if !strings.HasPrefix(key(label), key(before)) && !isTotal(label) && !mentions(label, weightWords) {
		return false
	}
	scaled := false
	for _, row := range t.rows[1:] {
		w, s, p := r.valueOf(row[weight]), r.valueOf(row[score]), r.valueOf(row[column])
		if w != nil && s != nil && !r.isTotal(row[0].text) {
			if p == nil || !isProductOf(p, s, w) {
				return false
			}
			scaled = scaled || p.Cmp(s) != 0
		}
	}
	return scaled
}

// isDifference needs the numbers to bear the header out, since "Delta" is also a name.
func (r *reader) isDifference(t *table, column, first, second int) bool {
	return mentions(t.rows[0][column].text, " delta diff difference δ gap differenz ") && !slices.ContainsFunc(t.rows[1:], func(row []cell) bool {
		d, a, b := r.valueOf(row[column]), r.valueOf(row[first]), r.valueOf(row[second])
		if d == nil || a == nil || b == nil || r.isTotal(row[0].text) {
			return false
		}
		gap := new(big.Rat).Sub(a, b)
		return gap.Abs(gap).Cmp(new(big.Rat).Abs(d)) != 0
	})
}

// productOwner is the candidate that a header such as "Alder (weighted)" names, or else the last one.
func productOwner(label string, candidates []string) int {
	name := strings.Join(slices.DeleteFunc(strings.Fields(label), func(word string) bool {
		return mentions(word, weightedWords, scoreWords)
	}), " ")
	if len(candidates) <= maxLooseMatch {
		if i := finder(candidates)(name); i >= 0 {
			return i
		}
	}
	return len(candidates) - 1
}

// dropScoreSuffix turns "Alder score, Birch score" into "Alder, Birch".
func dropScoreSuffix(names []string) {
	var short []string
	for _, name := range names {
		at := strings.LastIndex(name, " ")
		if at <= 0 || !mentions(name[at:], scoreWords, plainWords) {
			return
		}
		short = append(short, strings.TrimRight(name[:at], " -–:"))
	}
	copy(names, short)
}

// finder returns a function that finds the row that a label means, by its name or its alias, or -1.
func (s *sheet) finder() func(label string) int {
	names, byAlias := make([]string, len(s.rows)), map[string]int{}
	for i, w := range s.rows {
		names[i] = w.name
		if alias, ok := s.aliases[key(w.label.text)]; ok {
			byAlias[key(alias)] = i
		}
	}
	byName := finder(names)
	return func(label string) int {
		if i := byName(label); i >= 0 {
			return i
		} else if i, ok := byAlias[key(label)]; ok {
			return i
		}
		return -1
	}
}

// matches counts the labels that name a row.
func (s *sheet) matches(labels []cell) int {
	find := s.finder()
	return count(labels, func(c cell) bool { return c.text != "" && find(c.text) >= 0 })
}

func (s *sheet) weighted() bool {
	return slices.ContainsFunc(s.rows, func(w row) bool { return w.weight.text != "" })
}
