package matrix

import (
	"slices"
	"strconv"
	"strings"
)

// moveLabelsFirst finds the column of labels, and drops the numbering and categories before it.
func (r *reader) moveLabelsFirst(t *table) {
	label := r.labelColumn(t)
	if label < 0 {
		// One row of numbers under the names of the criteria.
		name := "Score"
		if mentions(t.heading, weightWords) || !slices.ContainsFunc(t.rows[1], func(c cell) bool { return !strings.HasSuffix(c.text, "%") }) {
			name = "Weight"
		}
		for i, row := range t.rows {
			t.rows[i] = slices.Insert(row, 0, cell{line: row[0].line})
		}
		t.rows[1][0].text = name
		return
	}
	columns := []int{label}
	t.aliases = map[string]string{}
	for j, header := range t.rows[0] {
		if j > label || j < label && (r.isWeight(header.text) || r.isScoreColumn(t, j)) {
			columns = append(columns, j)
		} else if j < label {
			t.absorb(j, label)
		}
	}
	t.keep(columns)
}

// absorb keeps what matters in a column before the labels: "Total" written there,
// short names such as C1, and categories that have weights of their own.
func (t *table) absorb(column, label int) {
	if header := t.rows[0][column].text; header != "" {
		t.note("Column %s numbers or groups the rows, and holds no scores.", quote(header))
	}
	rows, previous := t.rows[:1:1], ""
	for _, row := range t.rows[1:] {
		c := row[column]
		if _, weight := splitLabel(c.text); weight != "" && row[label].text != "" && c.text != previous {
			group := slices.Repeat([]cell{{line: c.line}}, len(row))
			group[label], previous = c, c.text
			rows = append(rows, group)
		}
		if row[label].text == "" {
			row[label] = c
		} else if c.text != "" {
			t.aliases[key(row[label].text)] = c.text
		}
		rows = append(rows, row)
	}
	t.rows = rows
}

// labelColumn is the column that names the rows, or -1 if a lone row has no name.
func (r *reader) labelColumn(t *table) int {
	for j, header := range t.rows[0] {
		named := namesCriteria(header.text) || namesCandidates(header.text)
		// "Option 1" and "Quality" head columns of scores, not of labels.
		if named && !r.isScoreColumn(t, j) && !slices.ContainsFunc(t.rows[0][:j], func(c cell) bool { return key(c.text) == "name" }) &&
			2*len(filled(t.body(j))) >= len(t.rows)-1 {
			return j
		}
	}
	var leading []int
scan:
	for j, header := range t.rows[0] {
		body := filled(t.body(j))
		switch {
		case isIndex(header.text), r.isWeight(header.text) && j == 0 && !namesCriteria(header.text):
		case r.isWeight(header.text) && !namesCriteria(header.text):
			break scan
		case count(body, r.isScore)*2 <= len(body) || j == 0 && count(body, r.isNumber) == 0:
			leading = append(leading, j)
		case j > 0 || len(t.rows) == 2: // else it is numbering, without a header that says so
			break scan
		}
	}
	if len(leading) == 0 {
		if len(t.rows) == 2 {
			return -1
		}
		return 0
	}
	// Categories repeat or leave gaps; labels do neither.
	best, most := leading[0], 0
	for _, j := range leading {
		header, distinct := t.rows[0][j].text, map[string]bool{}
		if isRemark(header) || madeOf(header, groupWords) && j != leading[len(leading)-1] && !isRemark(t.rows[0][j+1].text) {
			continue
		}
		for _, row := range t.rows[1:] {
			if row[j].text != "" && slices.ContainsFunc(row[j+1:], r.isScore) && !isTotal(row[j].text) {
				distinct[row[j].text] = true
			}
		}
		if len(distinct) > most {
			best, most = j, len(distinct)
		}
	}
	return best
}

// isScoreColumn tells a column of scores from one that numbers the rows.
func (r *reader) isScoreColumn(t *table, column int) bool {
	header, body := t.rows[0][column].text, filled(t.body(column))
	counts := len(body) > 2 && column == 0
	for i, c := range body {
		counts = counts && strings.TrimRight(c.text, ".)") == strconv.Itoa(i+1)
	}
	return header != "" && !isIndex(header) && !counts && count(body, func(c cell) bool {
		f, ok := r.parse(c.text)
		return ok && f.remark == ""
	})*2 > len(body)
}
