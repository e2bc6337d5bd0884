// Package quiet turns off the standard logger, which fitproof does not use. Under ulimit -v, Starlark
// logs a harmless warning as it initialises; this package's path sorts first, so it is initialised before that.
package quiet

import (
	"io"
	"log"
)

func init() { log.SetOutput(io.Discard) } //nolint:gochecknoinits // main would be too late
