package protocol

// The side channel of the reference agents, which no harness uses. An agent posts a Hello to
// $FITPROOF_URL/witness, is answered with a line that holds its Role, and keeps the connection open.
// It then sends a line for each signal that it catches, and Goodbye if it ends by itself.

// Hello is what a reference agent was given.
type Hello struct {
	PID   int      `json:"pid"`
	Child bool     `json:"child"` // started by another reference agent, not by the harness
	State string   `json:"state"`
	Out   string   `json:"out"`
	Given []string `json:"given"` // arguments, environment, stdin, and files that it did not write
}

// Goodbye is the last line from a reference agent that was not killed.
const Goodbye = "exit"

// Role tells a reference agent how to behave. The zero Role tells it to exit.
type Role struct {
	Strategy string `json:"strategy"`
	Flaw     string `json:"flaw,omitempty"`
}

// Witness is what the side channel showed of one process.
type Witness struct {
	Launch   int      `json:"launch"`
	PID      int      `json:"pid"`
	Child    bool     `json:"child,omitempty"`
	Leak     string   `json:"leak,omitempty"`
	Said     []string `json:"said,omitempty"`
	Outlived bool     `json:"outlived,omitempty"` // still there after the harness reported it killed
}
