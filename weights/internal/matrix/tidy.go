package matrix

import "slices"

// tidy leaves a table with one header row, its labels in the first column, and nothing empty or
// ignored. It returns more than one table where a column names the candidate of each row, and
// none if there are no scores.
func (r *reader) tidy(t *table) []*table {
	t.rows = slices.DeleteFunc(t.rows, func(row []cell) bool { return extent(row) == 0 })
	if len(t.rows) > 2 && len(filled(t.rows[0])) == 1 && t.rows[0][0].text != "" && !slices.ContainsFunc(t.rows[1], r.isScore) {
		t.heading, t.rows = t.rows[0][0].text, t.rows[1:] // a title in the header's place
	}
	if len(t.rows) > 2 && isSubheader(t.rows[1]) {
		t.mergeHeaders()
	}
	if len(t.rows) < 2 {
		return nil
	}
	r.dropIgnored(t)
	if len(t.rows) < 2 || !slices.ContainsFunc(t.rows[1:], func(row []cell) bool { return slices.ContainsFunc(row, r.isScore) }) {
		return nil
	}
	tables := t.splitByCandidate()
	for _, t := range tables {
		r.moveLabelsFirst(t)
	}
	return slices.DeleteFunc(tables, func(t *table) bool { return len(t.rows[0]) < 2 })
}

// mergeHeaders joins "Alder, , Birch, " above "Score, Weighted, Score, Weighted".
func (t *table) mergeHeaders() {
	name := ""
	for j, upper := range t.rows[0] {
		lower := &t.rows[1][j]
		if upper.text != "" {
			name = upper.text
		}
		switch {
		case lower.text == "":
			lower.text = upper.text
		case isScoreHeader(lower.text):
			lower.text = name
		}
	}
	t.rows = t.rows[1:]
}

func (r *reader) ignores(label string) bool {
	name, _ := splitLabel(label)
	for _, k := range []string{key(label), key(name)} {
		if _, ok := r.ignored[k]; ok {
			r.ignored[k] = true
			return true
		}
	}
	return false
}

func (r *reader) dropIgnored(t *table) {
	var columns []int
	for j, header := range t.rows[0] {
		if len(r.Ignore) > 0 && header.text != "" && r.ignores(header.text) {
			t.note("Left out %s, as asked.", quote(header.text))
		} else if header.text != "" || extent(t.body(j)) > 0 {
			columns = append(columns, j)
		}
	}
	t.keep(columns)
	if len(r.Ignore) == 0 {
		return
	}
	t.rows = append(t.rows[:1], slices.DeleteFunc(t.rows[1:], func(row []cell) bool {
		i := slices.IndexFunc(row[:min(3, len(row))], func(c cell) bool { return c.text != "" && r.ignores(c.text) })
		if i >= 0 {
			t.note("Left out %s, as asked.", quote(row[i].text))
		}
		return i >= 0
	})...)
}

func (t *table) find(test func(string) bool) int {
	return slices.IndexFunc(t.rows[0], func(c cell) bool { return test(c.text) })
}

// splitByCandidate turns "Option, Criterion, Score" into a table for each candidate.
func (t *table) splitByCandidate() []*table {
	column := t.find(namesCandidates)
	if column < 0 || t.find(namesCriteria) < 0 || t.find(isScoreHeader) < 0 {
		return []*table{t}
	}
	without := func(row []cell) []cell { return slices.Delete(slices.Clone(row), column, column+1) }
	var tables []*table
	var part *table
	byName := map[string]*table{}
	for _, row := range t.rows[1:] {
		if name := row[column].text; name != "" || part == nil {
			if part = byName[key(name)]; part == nil {
				part = &table{number: t.number, line: row[0].line, heading: name, flaw: t.flaw, notes: slices.Clone(t.notes)}
				part.rows = [][]cell{without(t.rows[0])}
				byName[key(name)], tables = part, append(tables, part)
			}
		}
		part.rows = append(part.rows, without(row))
	}
	return tables
}

func (r *reader) isNumber(c cell) bool {
	f, ok := r.parse(c.text)
	return ok && f.number != ""
}

func (r *reader) isWeight(label string) bool {
	if r.Weights == "" || r.Weights == "none" {
		return isWeight(label)
	}
	return key(label) == key(r.Weights)
}

func (r *reader) isTotal(label string) bool {
	return r.Total != "" && key(label) == key(r.Total) || isTotal(label) && !r.isWeight(label) && !isCeiling(label)
}
