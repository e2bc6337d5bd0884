package main

import (
	"math"
	"os"
	"runtime/debug"
	"syscall"
)

// respectMemoryCap makes the collector work harder under ulimit -v. The runtime does not look at that
// limit, and reserves about 750 MiB of it before the heap gets any.
func respectMemoryCap() {
	const reserved, least = 850 << 20, 64 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil && limit.Cur < math.MaxInt64 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(int64(limit.Cur)-reserved, least))
	}
}
