package sim

import (
	"fmt"
	"runtime/metrics"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Limits on one call of a tool. They stop mistakes, and are no sandbox.
const (
	maxSteps       = 5_000_000
	maxTime        = 10 * time.Second
	maxGrowth      = 128 << 20 // bytes of heap
	maxItems       = 2_000_000 // in a range, a repeated list or string, the state or a result
	maxDataBytes   = 32 << 20  // of text in the state or a result
	maxScriptBytes = 1 << 20
)

// limitedThread looks at the clock on every step, since a few steps that double a string can fill the memory.
// A step that allocates much also takes long, so the heap is read only when time has passed.
func limitedThread() *starlark.Thread {
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	began, heap := time.Now(), heapBytes()
	var looked time.Duration
	thread.SetMaxExecutionSteps(1)
	thread.OnMaxSteps = func(thread *starlark.Thread) {
		elapsed := time.Since(began)
		switch {
		case thread.ExecutionSteps() > maxSteps:
			thread.Cancel(fmt.Sprintf("the code was stopped at the limit of %d steps", maxSteps))
		case elapsed > maxTime:
			thread.Cancel(fmt.Sprintf("the code was stopped at the limit of %v", maxTime))
		case elapsed-looked > time.Millisecond:
			if looked = elapsed; heapBytes() > heap+maxGrowth {
				thread.Cancel(fmt.Sprintf("the code was stopped at the limit of %d MiB of memory", maxGrowth>>20))
			}
		}
	}
	return thread
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// boundedRange keeps list(range(n)) from taking any amount of memory in one step.
func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r, err := starlark.Call(thread, starlark.Universe["range"], args, kwargs)
	if err == nil && starlark.Len(r) > maxItems {
		return nil, fmt.Errorf("the range is longer than the limit of %d", maxItems)
	}
	return r, err
}

// timesName cannot be typed, so no code can shadow it.
const timesName = "*"

// guardRepeats turns x * y into times(x, y) * 1, which has the same value, since [0] * n is one step too.
func guardRepeats(f *syntax.File) {
	var products []*syntax.BinaryExpr
	syntax.Walk(f, func(n syntax.Node) bool {
		if e, ok := n.(*syntax.BinaryExpr); ok && e.Op == syntax.STAR {
			products = append(products, e)
		}
		return true
	})
	for _, e := range products {
		e.X = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: e.OpPos, Name: timesName}, Lparen: e.OpPos, Args: []syntax.Expr{e.X, e.Y}, Rparen: e.OpPos}
		e.Y = &syntax.Literal{Token: syntax.INT, TokenPos: e.OpPos, Raw: "1", Value: int64(1)}
	}
}

func boundedTimes(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	for i, repeated := range args {
		if count, ok := args[1-i].(starlark.Int); ok && float64(count.Float())*float64(max(starlark.Len(repeated), 0)) > maxItems {
			return nil, fmt.Errorf("the repeat is longer than the limit of %d", maxItems)
		}
		if n, ok := repeated.(starlark.Int); ok && n.BigInt().BitLen() > maxIntBits {
			return nil, fmt.Errorf("a factor is past the limit of %d bits", maxIntBits)
		}
	}
	return starlark.Binary(syntax.STAR, args[0], args[1])
}
