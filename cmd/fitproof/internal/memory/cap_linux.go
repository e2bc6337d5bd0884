package memory

import (
	"io"
	"log"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
)

// The collector must work harder under the cap: the runtime does not look at it,
// and reserves about 750 MiB before the heap gets any.
func init() { //nolint:gochecknoinits // main would be too late
	const reserved, least = 850 << 20, 64 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur >= math.MaxInt64 {
		return
	}
	shareOneArena()
	log.SetOutput(io.Discard) // Starlark logs that it could not reserve 4 GB, which it does not need
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(int64(limit.Cur)-reserved, least))
	}
}

// shareOneArena starts the program again if it is linked with the C library, as go install does where there is a
// C compiler. That library reserves 64 MiB for each thread unless it is told otherwise before it starts.
func shareOneArena() {
	const arenas = "MALLOC_ARENA_MAX"
	info, ok := debug.ReadBuildInfo()
	if !ok || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) || os.Getenv(arenas) != "" {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = syscall.Exec(self, os.Args, append(os.Environ(), arenas+"=1")) // if it fails, small inputs still fit
	}
}
