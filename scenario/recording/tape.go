package recording

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Limits on one run, which stop an agent that loops.
const (
	maxCalls     = 200_000
	maxTapeBytes = 96 << 20
)

// tape collects the calls and turns of a run in progress.
type tape struct {
	mu    sync.Mutex
	calls []*toolCall
	turns []Turn
	ends  []int // how many calls had begun when each turn ended
	bytes int
	err   error // why the run is not whole
}

// EndTurn notes that the agent has answered the user. The calls since the last turn belong to this one.
func (t *tape) EndTurn(user, reply string, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.turns = append(t.turns, Turn{User: user, Reply: &reply, Millis: millis(took)})
	t.ends = append(t.ends, len(t.calls))
}

// add needs the lock.
func (t *tape) add(c *toolCall) error {
	if err := t.spend(len(c.tool) + len(c.args)); err != nil {
		return err
	}
	t.calls = append(t.calls, c)
	return nil
}

// spend needs the lock.
func (t *tape) spend(bytes int) error {
	if t.bytes += bytes; t.bytes <= maxTapeBytes && len(t.calls) < maxCalls {
		return nil
	}
	err := fmt.Errorf("the run is past the limit of %d calls or %d MiB", maxCalls, maxTapeBytes>>20)
	t.err = cmp.Or(t.err, err)
	return err
}

func (t *tape) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = cmp.Or(t.err, err)
}

// played returns the turns so far. Calls that came after the last reply count towards the last turn.
func (t *tape) played() ([]Turn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turns := slices.Clone(t.turns)
	if len(turns) == 0 {
		turns = []Turn{{}}
	}
	at := 0
	for i, c := range t.calls {
		for at < len(turns)-1 && i >= t.ends[at] {
			at++
		}
		turns[at].Calls = append(turns[at].Calls, *c)
	}
	return turns, t.err
}
