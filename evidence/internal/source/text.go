package source

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/unicode/norm"
)

// extension names the kind of content: .html, .txt, .pdf or .bin.
func (p *Page) extension() string {
	kind, _, _ := strings.Cut(strings.ToLower(p.ContentType), ";")
	switch kind = strings.TrimSpace(kind); {
	case strings.Contains(kind, "html"):
		return ".html"
	case strings.HasPrefix(kind, "text/"), strings.HasSuffix(kind, "json"), strings.HasSuffix(kind, "xml"), strings.HasSuffix(kind, "yaml"):
		return ".txt"
	case kind == "application/pdf":
		return ".pdf"
	}
	return ".bin"
}

// Text is what a reader sees, with single spaces. Markup, scripts and menus change with every
// build of a site, and say nothing about a level. It is empty if the page has no text to read.
func (p *Page) Text() string {
	kind := p.extension()
	if kind != ".html" && kind != ".txt" {
		return ""
	}
	body := p.Body
	// The library guesses from the first kilobyte, so valid UTF-8 outranks a guess.
	if encoding, _, certain := charset.DetermineEncoding(body, p.ContentType); certain || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // what cannot be decoded is replaced
	}
	if kind == ".html" {
		body = visible(body)
	}
	return plain(string(body))
}

// visible is the text of the main element or, if that has none, of the whole page.
func visible(body []byte) []byte {
	hidden := []string{"script", "style", "template", "noscript", "title", "nav"}
	inline := strings.Fields("a abbr b code em i kbd mark s samp small span strong sub sup tt u var wbr")
	var all, main []byte
	var hiding, inMain int
	for z := html.NewTokenizer(bytes.NewReader(body)); ; {
		piece, step := []byte(" "), 0
		switch z.Next() {
		case html.ErrorToken:
			if len(bytes.TrimSpace(main)) > 0 {
				return main
			}
			return all
		case html.TextToken:
			piece = z.Text()
		case html.StartTagToken:
			step = 1
		case html.EndTagToken:
			step = -1
		case html.CommentToken:
			continue
		}
		if step != 0 {
			switch name, _ := z.TagName(); {
			case slices.Contains(inline, string(name)):
				continue
			case slices.Contains(hidden, string(name)):
				hiding = max(hiding+step, 0)
			case string(name) == "main":
				inMain = max(inMain+step, 0)
			}
		}
		if hiding == 0 {
			all = append(all, piece...)
		}
		if hiding == 0 && inMain > 0 {
			main = append(main, piece...)
		}
	}
}

// refresh is the address that a meta element sends the reader on to, if there is one.
func (p *Page) refresh() string {
	base, err := url.Parse(p.Address)
	if err != nil || p.extension() != ".html" {
		return ""
	}
	for z := html.NewTokenizer(bytes.NewReader(p.Body)); z.Next() != html.ErrorToken; {
		token := z.Token()
		if token.Data != "meta" {
			continue
		}
		attributes := map[string]string{}
		for _, a := range token.Attr {
			attributes[a.Key] = a.Val
		}
		_, target, found := strings.Cut(attributes["content"], "=")
		if next, err := base.Parse(strings.Trim(target, ` '"`)); err == nil && found && strings.EqualFold(attributes["http-equiv"], "refresh") {
			return Address(next.String())
		}
	}
	return ""
}

// plain removes the differences that typesetting makes.
func plain(s string) string {
	typeset := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "\u2010", "-", "\u00ad", "", "\u200b", "", "\ufeff", "")
	var b strings.Builder
	for word := range strings.FieldsSeq(typeset.Replace(norm.NFKC.String(s))) {
		b.WriteString(word)
		b.WriteByte(' ')
	}
	return strings.TrimSuffix(b.String(), " ")
}

// Absent returns the terms that are not in a page's text. Letter case does not matter. A term must start
// a word but need not end one: "sandbox" is in "sandboxes", and "supported" is not in "unsupported".
func Absent(pageText string, terms []string) (absent []string) {
	pageText = strings.ToLower(pageText)
	for _, term := range terms {
		if !startsWord(pageText, strings.ToLower(plain(term))) {
			absent = append(absent, term)
		}
	}
	return absent
}

func startsWord(s, term string) bool {
	inWord := func(r rune, _ int) bool { // of a script that puts spaces between words
		return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Digit)
	}
	for from := 0; ; from++ {
		at := strings.Index(s[from:], term)
		if at < 0 {
			return false
		}
		if from += at; !inWord(utf8.DecodeRuneInString(term)) || !inWord(utf8.DecodeLastRuneInString(s[:from])) {
			return true
		}
	}
}

// Difference returns each text from a few words before the first that differs.
func Difference(a, b string) (string, string) {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	for range 4 {
		at = max(strings.LastIndexByte(a[:at], ' '), 0)
	}
	return strings.TrimSpace(a[at:]), strings.TrimSpace(b[at:])
}
