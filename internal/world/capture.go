package world

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"time"
)

// Limits on a call whose reply is held back, since no client's leaving can end it.
const (
	maxHeldBytes = 16 << 20
	maxHeldTime  = time.Minute
)

// capture is a reply that is kept from its client.
type capture struct {
	header http.Header
	status int
	body   bytes.Buffer
	broken bool
}

func captured(h http.Handler, r *http.Request) (c *capture) {
	ctx, cancel := context.WithTimeout(r.Context(), maxHeldTime)
	defer cancel()
	c = &capture{header: http.Header{}}
	defer func() { // a handler drops its connection by panicking, and here no server would catch that
		if p := recover(); p == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so too
			c.broken = true
		} else if p != nil {
			panic(p)
		}
	}()
	h.ServeHTTP(c, r.WithContext(ctx))
	return c
}

func (c *capture) Header() http.Header    { return c.header }
func (c *capture) WriteHeader(status int) { c.status = status }
func (c *capture) Flush()                 {}

func (c *capture) Write(b []byte) (int, error) {
	if c.body.Len()+len(b) > maxHeldBytes {
		c.broken = true
		return 0, errors.New("the reply is too large to hold")
	}
	return c.body.Write(b)
}

func (c *capture) copyTo(w http.ResponseWriter) {
	if c.broken {
		Drop().Write(w)
	}
	maps.Copy(w.Header(), c.header)
	w.WriteHeader(cmp.Or(c.status, http.StatusOK))
	_, _ = w.Write(c.body.Bytes()) // the client has left
}
