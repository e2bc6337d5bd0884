package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestAuditSources gives each script a loopback site that serves its site directory. SITE in e.json becomes
// the address. A page that is only a number is served as that status, and one that is only a path redirects there.
func TestAuditSources(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/audit",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				page, err := os.ReadFile(filepath.Join(env.WorkDir, "site", r.URL.Path))
				page = bytes.TrimSpace(page)
				switch status, _ := strconv.Atoi(string(page)); {
				case err != nil:
					http.NotFound(w, r)
				case status > 0:
					w.WriteHeader(status)
				case bytes.HasPrefix(page, []byte("/")):
					http.Redirect(w, r, string(page), http.StatusMovedPermanently)
				default:
					_, _ = w.Write(page)
				}
			}))
			env.Defer(site.Close)
			env.Setenv("COLUMNS", "1000")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			path := filepath.Join(env.WorkDir, "e.json")
			src, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return os.WriteFile(path, bytes.ReplaceAll(src, []byte("SITE"), []byte(site.URL)), 0o600)
		},
	})
}
