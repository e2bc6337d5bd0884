//go:build browser

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is Chromium with a report open, in the directory that the report was written from.
type browser struct {
	*testing.T
	ctx      context.Context
	dir, url string
}

func openReport(t *testing.T, files map[string]string, command ...string) browser {
	b := browser{T: t, dir: t.TempDir()}
	for name, content := range files {
		b.write(name, content)
	}
	b.fitproof(append(command, "--out", "adr")...)
	// The sandbox cannot start as root, which CI is. The page is our own.
	ctx, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute))...)
	t.Cleanup(stop)
	ctx, stop = context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(stop)
	b.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b.url = "file://" + filepath.ToSlash(filepath.Join(b.dir, "adr", "report.html"))
	b.do(chromedp.EmulateViewport(1280, 1200), chromedp.Navigate(b.url))
	return b
}

func (b browser) write(name, content string) {
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(content), 0o666); err != nil {
		b.Fatal(err)
	}
}

func (b browser) fitproof(args ...string) []byte {
	b.Helper()
	cmd := exec.Command("fitproof", args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "HOME="+b.dir, "XDG_CACHE_HOME="+b.dir) // so no framework is installed
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("fitproof %q: %v\n%s", args, err, &stderr)
	}
	return out
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) eval(format string, args ...any) string {
	b.Helper()
	s, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	if err != nil {
		b.Fatal(err)
	}
	return s
}

func (b browser) text(selector string) string {
	return b.eval(`[...document.querySelectorAll(%q)].map(e => e.textContent).join(" ")`, selector)
}

func (b browser) set(selector, value, event string) {
	b.eval(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event(%q))`, selector, value, event)
}

// agrees compares the page's ranking with that of fitproof score, given some flags and given the page's own TOML.
func (b browser) agrees(leader string, flags ...string) {
	b.Helper()
	shown := b.eval(`[...document.querySelectorAll("#bars li")].map(li => [li.dataset.id, ...[".rank", ".total"].map(c => li.querySelector(c).textContent)])`)
	b.write("copied.toml", b.text("#toml"))
	for _, flags := range [][]string{flags, {"--config", "copied.toml"}} {
		var score struct {
			Ranking []struct {
				ID          string
				Rank, Total json.RawMessage
			}
		}
		if err := json.Unmarshal(b.fitproof(slices.Concat([]string{"score", "--format", "json"}, flags)...), &score); err != nil {
			b.Fatal(err)
		}
		var want []string
		for _, st := range score.Ranking {
			want = append(want, st.ID, strings.Replace(string(st.Rank), "null", "–", 1), string(st.Total))
		}
		if shown != strings.Join(want, ",") {
			b.Errorf("the page has %s, and score %q has %s", shown, flags, want)
		}
	}
	if got := b.text("#leader"); !strings.HasPrefix(got, leader) {
		b.Errorf("the page says %q, want %q", got, leader)
	}
}

func TestBrowserSlidersAgreeWithScore(t *testing.T) {
	b := openReport(t, nil, "report")
	b.agrees("Inspect AI is first with a total of 25. It leads only by the fit bonus")

	b.do(chromedp.SendKeys(`input[aria-label="Fit bonus"]`, kb.Home))
	b.agrees("Inspect AI and LangWatch Scenario tie", "--bonus", "0")

	b.set("#workload", "dataset-lineage", "change")
	b.agrees("MLflow is first", "--workload", "dataset-lineage")
	if got := b.text(".flips button"); got != "▲3 ▲2" {
		t.Errorf("flip points %q, want replay at 3 and the bonus at 2", got)
	}
	b.do(chromedp.Click(chromedp.CSS(".g0 .flips button")))
	b.agrees("Inspect AI, LangWatch Scenario and MLflow tie", "--workload", "dataset-lineage", "--weight", "replay=3")
	b.do(chromedp.SendKeys(`input[aria-label="Replay"]`, kb.ArrowRight))
	b.agrees("Inspect AI and LangWatch Scenario tie", "--workload", "dataset-lineage", "--weight", "replay=3.1")

	b.do(chromedp.Click(chromedp.CSS("#reset")))
	b.agrees("Inspect AI is first")
}

func TestBrowserIsExact(t *testing.T) {
	b := openReport(t, map[string]string{
		"framework_evidence.json": `{"version": 1, "reviewed": "2026-07-27", "max_level": 3, "gates": [{"id": "a"}, {"id": "b"}, {"id": "c.d"}], "candidates": [
			{"id": "x", "name": "<img src=x>", "evidence": {"a": {"level": 1}, "b": {"level": 1}}},
			{"id": "y", "evidence": {"c.d": {"level": 1}}},
			{"id": "z", "evidence": {"b": {"level": 0.5}}}]}`,
		"fitproof.toml": `workload = "w"
			workloads.w.weights = { a = 0.1, b = 0.2, "c.d" = 0.3 }
			workloads."no way" = { weights = { "c.d" = 1, a = 1 }, minimum = { b = 0.5 } }`,
	}, "report")
	b.agrees("<img src=x> and y tie for first with a total of 0.3.")
	b.set(`input[aria-label="c.d, exactly"]`, "0,30000000000000000001", "input")
	b.agrees("y is first", "--weight", "c.d=0.30000000000000000001")
	b.set(`input[aria-label="c.d, exactly"]`, "-1", "input")
	b.agrees("y is first", "--weight", "c.d=0.30000000000000000001")
	b.set("#workload", "no way", "change")
	b.agrees("<img src=x> is first", "--workload", "no way")
	if images, reason := b.eval("document.images.length"), b.text(".knocked"); images != "0" || !strings.Contains(reason, "b is 0, below the minimum of 0.5") {
		t.Errorf("%s images; knocked out: %q", images, reason)
	}
}

func TestBrowserWithoutScriptOnAPhone(t *testing.T) {
	b := openReport(t, nil, "review")
	b.do(chromedp.EmulateViewport(375, 700))
	b.eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	if width := b.eval("document.documentElement.scrollWidth <= 375"); width != "true" {
		t.Error("the page is wider than a phone")
	}
	overlapping := b.eval(`[...document.querySelectorAll("svg")].flatMap(svg => {
		const labels = [...svg.querySelectorAll("text")].map(e => [e.textContent, e.getBBox()]);
		const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 8;
		return labels.flatMap(([s, a], i) => labels.slice(0, i).filter(([, b]) => meet(a, b)).map(([t]) => s + " on " + t));
	})`)
	if timelines := b.eval(`document.querySelectorAll("svg").length > 40`); overlapping != "" || timelines != "true" {
		t.Errorf("timelines drawn: %s; labels overlap: %s", timelines, overlapping)
	}
	if loaded := b.eval(`performance.getEntriesByType("resource").map(r => r.name)`); loaded != "" {
		t.Errorf("the page loaded %s", loaded)
	}

	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate(b.url))
	if totals, hidden := b.text("#bars .total"), b.eval(`document.querySelector("#controls").hidden`); totals != "25 22 20 15" || hidden != "true" {
		t.Errorf("totals %q; controls hidden: %s", totals, hidden)
	}
}
