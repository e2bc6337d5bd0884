// Package starter holds a small agent in each of three languages that passes both proofs.
// Each is one file that needs only its language's standard library.
package starter

import (
	_ "embed"
	"fmt"
	"strings"
)

var (
	//go:embed agent.py
	pythonAgent string
	//go:embed agent.mjs
	nodeAgent string
	//go:embed goagent/main.go
	goAgent string
)

// Languages lists the values that Files accepts.
func Languages() []string { return []string{"python", "node", "go"} }

// Files returns the agent in a language, by slash-separated path, and says how to prove it.
func Files(language string) (files map[string][]byte, next string, err error) {
	var path, source, commands string
	switch language {
	case "python":
		path, source, commands = "agent.py", pythonAgent, `fitproof prove --agent "python3 agent.py"`
	case "node":
		path, source, commands = "agent.mjs", nodeAgent, `fitproof prove --agent "node agent.mjs"`
	case "go":
		// A directory of its own keeps package main out of the user's package.
		path, source = "agent/main.go", goAgent
		commands = "go build -o agent/agent agent/main.go && fitproof prove --agent agent/agent"
	default:
		return nil, "", fmt.Errorf("no starter agent in %q; choose from %s", language, strings.Join(Languages(), ", "))
	}
	return map[string][]byte{path: []byte(source)}, "Prove it from where you put it:\n  " + commands, nil
}
