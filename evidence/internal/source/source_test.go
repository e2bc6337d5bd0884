package source

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<p>one</p><p>two&nbsp;&amp;<br>th<!-- x -->r<i>ee</i>", "one two & three"},
		{"text/html", "<header>Stars: 9</header><main><nav>Menu</nav>Body</main><footer>2026</footer>", "Body"},
		{"text/html", "<main></main><p>Body", "Body"},
		{"text/html; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/html", strings.Repeat(" ", 2000) + "agent’s café", "agent's café"},
		{"text/markdown", "<b>a</b>\r\n b", "<b>a</b> b"},
		{"image/png", "words", ""},
	} {
		if got := (&Page{ContentType: c.contentType, Body: []byte(c.body)}).Text(); got != c.want {
			t.Errorf("%.60q: got %q, want %q", c.body, got, c.want)
		}
	}
}

func TestAbsent(t *testing.T) {
	got := Absent("Replay is unsupported. Sandboxes, 支持沙箱 and x.run()", []string{"supported", "sandbox", "REPLAY  is", "沙箱", ".run()", "play"})
	if strings.Join(got, " ") != "supported play" {
		t.Errorf("got %q", got)
	}
}

func TestRecordVersions(t *testing.T) {
	const address = "https://example.invalid/guide"
	r, err := ReadRecord("testdata", address)
	if err != nil {
		t.Fatal(err)
	}
	if s, page := r.Newest(); page == nil || s.Retained != "2026-08-01" || page.Text() != "A sandbox" {
		t.Errorf("version 1 was read as %v, %v", s, page)
	}
	r.dir = t.TempDir()
	if err := os.WriteFile(r.path(), []byte(`{"version": 2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadRecord(r.dir, address); err == nil || !strings.Contains(err.Error(), "upgrade fitproof") {
		t.Errorf("version 2: %v", err)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`<meta charset=latin1><meta http-equiv=refresh content="0;url=a"><main>a<b>é</main>`, "a é")
	f.Fuzz(func(t *testing.T, body, other string) {
		page := &Page{Address: "http://example.invalid/", ContentType: "text/html", Body: []byte(body)}
		if next := page.refresh(); next != "" && !strings.HasPrefix(next, "http") {
			t.Fatalf("a redirect off the web, to %q", next)
		}
		s := page.Text()
		Absent(s, []string{other})
		if a, b := Difference(s, plain(other)); (a == b) != (s == plain(other)) || utf8.ValidString(s) && !utf8.ValidString(a) {
			t.Fatalf("%q and %q differ at %q and %q", s, other, a, b)
		}
	})
}
