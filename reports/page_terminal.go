package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"fitproof.example/fitproof/internal/text"
)

func (p *page) terminal(w *bytes.Buffer, width int, color bool) error {
	for i, b := range p.blocks {
		if i > 0 {
			w.WriteByte('\n')
		}
		switch b.kind {
		case headingBlock:
			for _, line := range wrap(b.lines[0], width) {
				if color {
					line = "\x1b[1m" + line + "\x1b[0m"
				}
				fmt.Fprintln(w, line)
			}
		case paragraphBlock:
			hang(w, "", b.lines[0], width)
		case listBlock:
			for _, item := range b.lines {
				hang(w, "- ", item, width)
			}
		case codeBlock:
			for _, line := range b.lines {
				fmt.Fprintln(w, strings.TrimRight("    "+line, " "))
			}
		case tableBlock:
			if err := b.terminalTable(w, width); err != nil {
				return err
			}
		}
	}
	return nil
}

// hang writes s after a prefix, with its later lines indented to match.
func hang(w *bytes.Buffer, prefix, s string, width int) {
	if width > 0 {
		width = max(width-len(prefix), 1)
	}
	fmt.Fprintln(w, prefix+strings.Join(wrap(s, width), "\n"+strings.Repeat(" ", len(prefix))))
}

// wrap breaks s between words. A word that is too long, such as an address, stays whole.
func wrap(s string, width int) []string {
	s = text.Printable(s)
	if width <= 0 || twwidth.Width(s) <= width {
		return []string{s}
	}
	var lines []string
	used := width
	for word := range strings.FieldsSeq(s) {
		if n := twwidth.Width(word); used+1+n > width {
			lines, used = append(lines, word), n
		} else {
			lines[len(lines)-1] += " " + word
			used += 1 + n
		}
	}
	return lines
}

func (b block) terminalTable(w *bytes.Buffer, width int) error {
	widths, fits := b.columnWidths(width)
	if !fits {
		b.records(w, width)
		return nil
	}
	wrapped := func(cells []string) []string {
		out := make([]string, len(cells))
		for i, cell := range cells {
			out[i] = strings.Join(wrap(cell, widths[i]), "\n")
		}
		return out
	}
	align := tw.CellAlignment{Global: tw.AlignLeft}
	for column := range b.header {
		side := tw.AlignLeft
		if b.numeric(column) {
			side = tw.AlignRight
		}
		align.PerColumn = append(align.PerColumn, side)
	}
	t := tablewriter.NewTable(w,
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
	)
	t.Header(wrapped(b.header))
	for _, row := range b.rows {
		if err := t.Append(wrapped(row)); err != nil {
			return err
		}
	}
	return t.Render()
}

// columnWidths narrows the widest columns until the table fits, but never below their longest word.
func (b block) columnWidths(width int) (widths []int, fits bool) {
	widths = make([]int, len(b.header))
	if width <= 0 {
		return widths, true
	}
	least := slices.Clone(widths)
	for _, row := range slices.Concat([][]string{b.header}, b.rows) {
		for i, cell := range row {
			cell = text.Printable(cell)
			widths[i] = max(widths[i], min(twwidth.Width(cell), width))
			for word := range strings.FieldsSeq(cell) {
				least[i] = max(least[i], twwidth.Width(word))
			}
		}
	}
	excess := 3*len(widths) + 1 - width // borders and padding
	for _, n := range widths {
		excess += n
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, n := range widths {
			if n > least[i] && (widest < 0 || n > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return nil, false
		}
		widths[widest]--
	}
	return widths, true
}

// records writes a table that is too wide for the terminal as one paragraph a row.
func (b block) records(w *bytes.Buffer, width int) {
	for i, row := range b.rows {
		if i > 0 {
			w.WriteByte('\n')
		}
		prefix := ""
		for column, cell := range row {
			if cell != "" {
				hang(w, prefix, strings.TrimPrefix(b.header[column]+": "+cell, ": "), width)
				prefix = "  "
			}
		}
	}
}
