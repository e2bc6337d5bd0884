// Package memory sets the collector's pace, and lets fitproof run under ulimit -v. It works as it is initialised,
// and its path sorts before those of the libraries, whose own initialisation is most of a short command's cost.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// The first collection waits for 16 MB, not 4, so that a short command needs none. After it the pace is the usual one.
func init() { //nolint:gochecknoinits // main would be too late
	if os.Getenv("GOGC") == "" {
		runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(400))
	}
}
