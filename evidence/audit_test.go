package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func ids(findings []Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, f.ID)
	}
	return strings.Join(all, " ")
}

// twoCells is a file in which two candidates have one gate.
func twoCells(t *testing.T, a, b string) *File {
	t.Helper()
	return parse(t, fmt.Sprintf(`{"version": 1, "reviewed": "2026-07-01", "gates": [{"id": "g"}],
		"candidates": [{"id": "a", "evidence": {"g": {%s}}}, {"id": "b", "evidence": {"g": {%s}}}]}`, a, b))
}

func TestAuditAtEachLimit(t *testing.T) {
	rules := Rules{AsOf: time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC), MaxAge: 20, MaxAgeGap: 10}
	for cell, want := range map[string]string{
		`"level": 0`:                          "",
		`"level": 0.1`:                        "unsourced",
		`"level": 1, "source": "  "`:          "unsourced",
		`"level": 0, "checked": "2026-06-21"`: "",
		`"level": 0, "checked": "2026-06-20"`: "uneven_age",
		`"level": 0, "checked": "2026-06-11"`: "uneven_age",
		`"level": 0, "checked": "2026-06-10"`: "stale uneven_age",
		`"level": 0, "checked": "1026-06-10"`: "stale uneven_age",
		`"level": 0, "checked": "2026-07-02"`: "future_date",
		`"level": 0, "checked": "2062-07-01"`: "future_date",
	} {
		if got := ids(twoCells(t, cell, `"level": 0`).Audit(rules)); got != want {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
}

func TestSince(t *testing.T) {
	src := sample(t)
	now := strings.NewReplacer("4.5", "4.50", `"coût": {"level": 0}`, `"new": {"level": 1}`, `"id": "coût"`, `"id": "new"`,
		"Measured", "Read", `"birch"`, `"cedar"`, `"quick"`, `"slow"`).Replace(src)
	const want = "[{ new gate  new} { coût gate coût } {alder  fits quick slow} {alder speed note Measured Read} " +
		"{alder new level  1} {cedar  candidate  cedar} {birch  candidate birch }]"
	if got := fmt.Sprint(parse(t, now).Since(parse(t, src))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// citing is a file whose one source is a loopback server.
func citing(t *testing.T, serve http.HandlerFunc) *File {
	t.Helper()
	site := httptest.NewServer(serve)
	t.Cleanup(site.Close)
	return twoCells(t, fmt.Sprintf(`"level": 1, "source": %q, "terms": ["sandbox"]`, site.URL+"/page"), `"level": 0`)
}

func serving(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}
}

func TestWhatASourceCanDo(t *testing.T) {
	for name, c := range map[string]struct {
		serve   http.HandlerFunc
		want    string
		timeout time.Duration
	}{
		"hold":            {serve: serving("text/plain", "A Sandbox")},
		"be a PDF":        {serve: serving("application/pdf", "%PDF sandbox"), want: "terms_unreadable"},
		"need a script":   {serve: serving("text/html", "<title>Docs</title><div id=app></div><script>x</script>"), want: "terms_unreadable"},
		"be withdrawn":    {serve: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }, want: "source_gone"},
		"refuse robots":   {serve: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, want: "source_unreachable"},
		"hang":            {serve: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, want: "source_unreachable", timeout: time.Millisecond},
		"redirect always": {serve: http.RedirectHandler("/page", http.StatusFound).ServeHTTP, want: "source_unreachable"},
		"never end": {want: "source_unreachable", serve: func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				fmt.Fprint(w, strings.Repeat("sandbox ", 8000))
			}
		}},
		"be cut short": {want: "source_unreachable", serve: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "sandbox")
		}},
		"redirect in HTML": {want: "source_moved", serve: func(w http.ResponseWriter, r *http.Request) {
			serving("text/html", map[string]string{"/page": `<meta http-equiv="Refresh" content="0; url=new">`, "/new": "sandbox"}[r.URL.Path])(w, r)
		}},
	} {
		how := Fetching{Dir: t.TempDir(), Retain: true, Timeout: cmp.Or(c.timeout, time.Minute)}
		_, findings, err := citing(t, c.serve).CheckSources(t.Context(), how)
		if err != nil || ids(findings) != c.want {
			t.Errorf("%s: got %v, %v; want %q", name, findings, err, c.want)
		}
	}
}

func TestASourceOffTheWebIsNoPass(t *testing.T) {
	f := twoCells(t, `"level": 1, "source": "a call with the vendor"`, `"level": 1, "source": "notes/vendor.txt"`)
	_, findings, err := f.CheckSources(t.Context(), Fetching{Dir: t.TempDir()})
	if err != nil || ids(findings) != "source_not_fetchable source_not_fetchable" || findings[0].Severity != CouldNotTell {
		t.Errorf("got %v, %v", findings, err)
	}
}

func TestSnapshotsAreKeptAndChecked(t *testing.T) {
	var edition atomic.Int32
	f := citing(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "sandbox ", edition.Load()) })
	dir := t.TempDir()
	check := func(retain bool, want string) Source {
		t.Helper()
		sources, findings, err := f.CheckSources(t.Context(), Fetching{Dir: dir, Retain: retain, Timeout: time.Minute})
		if err != nil || ids(findings) != want {
			t.Fatalf("got %v, %v; want %q", findings, err, want)
		}
		return sources[0]
	}
	first := check(true, "")
	edition.Add(1)
	second := check(true, "source_changed")
	check(false, "")
	if body, err := os.ReadFile(first.Snapshot); err != nil || string(body) != "sandbox 0" {
		t.Errorf("the first snapshot is now %q, %v", body, err)
	}
	if err := os.WriteFile(second.Snapshot, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	check(false, "snapshot_damaged")
}

func TestAnInterruptIsNoFinding(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	f := citing(t, func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	if _, _, err := f.CheckSources(ctx, Fetching{Dir: t.TempDir(), Timeout: time.Minute}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
