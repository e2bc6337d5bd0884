// Package reports renders results as tables, JSON, Markdown, CSV, JUnit, HTML and a decision record.
// It computes nothing, and text from a file, an agent or a framework stays text in every format.
package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// Format is a value of --format.
type Format string

// The formats. JUnit and HTML suit only proofs and scenario runs.
const (
	Table    Format = "table"
	JSON     Format = "json"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	JUnit    Format = "junit"
	HTML     Format = "html"
)

// Output is where and how to render. Each result has a method of its own.
type Output struct {
	Writer io.Writer
	Format Format
	Width  int  // columns to wrap at in the table format; 0 is no limit
	Color  bool // whether the table format may use ANSI styles
}

// render writes a result: document as JSON, or the page that fill makes in any other format.
// Nothing is written unless all of it can be.
func (o Output) render(document any, fill func(*page)) error {
	var buf bytes.Buffer
	var err error
	p := &page{}
	switch o.Format {
	case JSON:
		err = writeJSON(&buf, document)
	case Table, "":
		fill(p)
		err = p.terminal(&buf, o.Width, o.Color)
	case Markdown:
		fill(p)
		p.markdown(&buf, 2)
	case CSV:
		fill(p)
		err = p.csv(&buf)
	default:
		err = fmt.Errorf("this result has no %s format", o.Format)
	}
	if err != nil {
		return err
	}
	_, err = o.Writer.Write(buf.Bytes())
	return err
}

// writeJSON indents a document unless it is too long for anyone to read, where that would only cost time and memory.
func writeJSON(w *bytes.Buffer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(document); err != nil || w.Len() > 8<<20 {
		return err
	}
	compact := bytes.Clone(w.Bytes())
	w.Reset()
	return json.Indent(w, compact, "", "  ")
}
