package exact

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"fitproof.example/fitproof/internal/text"
)

// Limits on one JSON text.
const (
	MaxDepth  = 200
	MaxValues = 4_000_000
)

// ReadFile reads a file that holds one JSON value.
func ReadFile(path string) (*Value, error) {
	src, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, src)
}

// Parse reads one JSON value. Duplicate keys are refused. Errors are *text.Error, and call the source name.
func Parse(name, src string) (*Value, error) {
	values, err := ParseAll(name, src)
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return nil, &text.Error{File: name, Line: 1, Cause: "there is nothing but white space", Next: "JSON is expected here"}
	case len(values) > 1:
		return nil, &text.Error{File: name, Line: int(values[1].Line), Cause: "more follows the JSON value", Next: "keep one value"}
	}
	return &values[0], nil
}

// ParseAll reads any number of JSON values, as in JSON Lines.
func ParseAll(name, src string) ([]Value, error) {
	// A lone surrogate escape is how some logs cut an emoji in two; it becomes U+FFFD.
	p := parser{src: src, line: 1, dec: jsontext.NewDecoder(strings.NewReader(src), jsontext.AllowInvalidUTF8(true))}
	var values []Value
	for {
		v, err := p.value()
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, text.At(name, p.line, p.explain(err))
		}
		values = append(values, v)
	}
}

type parser struct {
	src      string
	dec      *jsontext.Decoder
	at, line int     // how far lines have been counted
	count    int     // values read
	open     []Value // the items of the containers that are still open
}

func (p *parser) value() (Value, error) {
	if p.count++; p.count > MaxValues {
		return Value{}, &text.Error{Cause: fmt.Sprintf("more than the limit of %d values", MaxValues), Next: "split the file"}
	}
	first := p.dec.PeekKind()
	if first == '{' || first == '[' {
		return p.container(first == '{')
	}
	raw, err := p.dec.ReadValue()
	if err != nil {
		return Value{}, err
	}
	end := p.advance()
	v := Value{Kind: Number, Line: int32(p.line), Text: p.src[end-len(raw) : end]}
	switch first {
	case 'n':
		v.Kind = Null
	case 't', 'f':
		v.Kind = Bool
	case '"':
		v.Kind, v.Text = String, v.Text[1:len(v.Text)-1]
		if strings.Contains(v.Text, `\`) {
			plain, _ := jsontext.AppendUnquote(nil, raw) // validated above, but for what it replaces
			v.Text = string(plain)
		}
	}
	return v, nil
}

func (p *parser) container(object bool) (Value, error) {
	if _, err := p.dec.ReadToken(); err != nil {
		return Value{}, err
	}
	start, base := p.advance()-1, len(p.open)
	if p.dec.StackDepth() > MaxDepth {
		return Value{}, &text.Error{Cause: fmt.Sprintf("nesting is deeper than the limit of %d", MaxDepth), Next: "flatten it"}
	}
	v := Value{Kind: Array, Line: int32(p.line)}
	for k := p.dec.PeekKind(); k != '}' && k != ']'; k = p.dec.PeekKind() {
		item, err := p.value()
		if err == nil && object {
			key := item
			p.count--
			item, err = p.value()
			item.Key, item.Line = key.Text, key.Line
		}
		if err != nil {
			return Value{}, err
		}
		p.open = append(p.open, item)
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return Value{}, err
	}
	if object {
		v.Kind = Object
	}
	v.Text, v.Items, p.open = p.src[start:p.advance()], slices.Clone(p.open[base:]), p.open[:base]
	return v, nil
}

// advance counts lines up to the end of the last token, and returns that offset.
func (p *parser) advance() int {
	end := int(p.dec.InputOffset())
	p.line += strings.Count(p.src[p.at:end], "\n")
	p.at = end
	return end
}

// explain recognises the mistakes that people make in JSON.
func (p *parser) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	at := min(int(syntax.ByteOffset), len(p.src))
	before, rest := strings.TrimRight(p.src[:at], " \t\n"), p.src[at:]
	after := strings.TrimLeft(strings.TrimPrefix(rest, ","), " \t\n")
	starts := func(s string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
	}
	e := &text.Error{Line: text.LineAt(p.src, at), Cause: fmt.Sprintf("broken JSON: %v", syntax.Err), Next: "check the commas, quotes and brackets there"}
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		e.Cause, e.Next = fmt.Sprintf("duplicate key %q", text.Clip(syntax.JSONPointer.LastToken(), 60)), "keep one of the two"
	case errors.Is(err, io.ErrUnexpectedEOF):
		e.Cause, e.Next = "the JSON ends too early", "close the open quotes and brackets"
	case starts(after, "//", "/*", "#"):
		e.Line, e.Cause, e.Next = text.LineAt(p.src, len(p.src)-len(after)), "a comment, which JSON does not allow", "remove it"
	case starts(after, "}", "]") && (starts(rest, ",") || strings.HasSuffix(before, ",")):
		e.Cause, e.Next = "a trailing comma, which JSON does not allow", "remove it"
	case starts(rest, "'", "“", "”", "‘"):
		e.Cause, e.Next = "single or curly quotes, which JSON does not allow", `use plain " quotes`
	case starts(rest, "NaN", "Infinity"):
		e.Cause, e.Next = "a number that is not finite, which JSON does not allow", "write an ordinary number"
	}
	return e
}
