package harness

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// The lock files are tested with these minor versions of Python 3.
const oldestPython, newestPython = 11, 13

// findPython returns an interpreter that the lock files were tested with, or failing that a newer one.
// It asks each for its own path, because a version manager's shim does not work under another HOME.
func findPython(ctx context.Context) (string, error) {
	const probe = "import sys; print(*sys.version_info[:2]); print(sys.executable)"
	var newer, older string
	for _, name := range []string{"python3", "python3.13", "python3.12", "python3.11", "python", uvPython(ctx)} {
		out, err := exec.CommandContext(ctx, name, "-c", probe).Output()
		version, path, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
		var major, minor int
		if _, unread := fmt.Sscan(version, &major, &minor); err != nil || unread != nil {
			continue
		}
		switch {
		case major < 3 || minor < oldestPython:
			older = fmt.Sprintf(" (%s is %d.%d)", name, major, minor)
		case minor <= newestPython:
			return path, nil
		case newer == "":
			newer = path
		}
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if newer != "" {
		return newer, nil
	}
	return "", &NotInstalledError{
		fmt.Sprintf("Python 3.%d or later is not on PATH%s", oldestPython, older),
		fmt.Sprintf("install Python 3.%d to 3.%d and run again with --install", oldestPython, newestPython),
	}
}

// uvPython names an interpreter that uv already has, which need not be on PATH. It downloads none.
func uvPython(ctx context.Context) string {
	wanted := fmt.Sprintf(">=3.%d,<3.%d", oldestPython, newestPython+1)
	out, _ := exec.CommandContext(ctx, "uv", "python", "find", "--system", "--no-project", wanted).Output()
	return strings.TrimSpace(string(out))
}

const nodeRemedy = "put Node 22.22 or later (or 20.20) on PATH, with npm, and run again with --install"

// findNode returns a Node that the pinned promptfoo accepts.
func findNode(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "node", "-p", `process.versions.node + "\n" + process.execPath`).Output()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	version, path, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	var major, minor int
	if _, unread := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || unread != nil {
		return "", &NotInstalledError{"Node is not on PATH", nodeRemedy}
	}
	if major > 22 || major == 22 && minor >= 22 || major == 20 && minor >= 20 {
		return path, nil
	}
	return "", &NotInstalledError{"promptfoo does not run on Node " + version, nodeRemedy}
}
