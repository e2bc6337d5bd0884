package isolate

import "context"

type contextKey struct{}

// With carries a network through an exported API that must not name one: isolation runs
// this program's own Subcommand, so no other module could use it.
func With(ctx context.Context, n *Network) context.Context {
	return context.WithValue(ctx, contextKey{}, n)
}

// From returns the network that With gave, or nil.
func From(ctx context.Context) *Network {
	n, _ := ctx.Value(contextKey{}).(*Network)
	return n
}
