//go:build frameworks

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestRecordingWithThePythonMCPServerAndClient(t *testing.T) {
	python := examplePython(t, "openai-agents") // its lock file pins the SDK
	script, _ := filepath.Abs("testdata/mcp_shop.py")
	address := startServer(t, python, script, "serve")

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "refund.yaml"), []byte("steps: [{user: Refund, expect: {contains: refunded 25}}]"), 0o666); err != nil {
		t.Fatal(err)
	}
	for recorded, replayed := range map[string]string{"legacy": "2026-07-28", "2026-07-28": "legacy"} {
		runIn(t, dir, "fitproof", "recording", "record", "refund.yaml", "--upstream", address,
			"--agent", shellquote.Join(python, script, recorded), "--out", recorded+".json")
		runIn(t, dir, "fitproof", "recording", "replay", recorded+".json", "--agent", shellquote.Join(python, script, replayed))
	}
}
