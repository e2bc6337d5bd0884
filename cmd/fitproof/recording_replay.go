package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/isolate"
	"fitproof.example/fitproof/internal/judge"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/internal/world"
	"fitproof.example/fitproof/scenario/recording"
)

type replayOptions struct {
	command, endpoint, method, listen, out string
	headers                                []string
	timeoutMillis, repeat                  int
	rules                                  recording.Rules
	isolation                              *isolationFlags
	judge                                  func() (*judge.Judge, error)
}

func newRecordingReplay() *cobra.Command {
	o := replayOptions{method: "POST", repeat: 1, timeoutMillis: int(agent.DefaultTimeout.Milliseconds())}
	cmd := &cobra.Command{
		Use:   "replay FILE (--agent CMD | --endpoint URL)",
		Short: "Play a recording to a candidate, and diff its behaviour",
		Long: `Play the user's turns to an agent, answer its tool calls from the recording, and print the diff.
The agent finds its tools at FITPROOF_URL, in the X-Fitproof-Url header, or at --listen.
A call that the recording cannot answer fails the run, and is never forwarded.`,
		Example: `  fitproof recording replay recordings/refund.json --agent 'python agent.py' --allow-host api.openai.com
  fitproof recording replay recordings/refund.json --endpoint http://localhost:8080/agent --repeat 20`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeJSON,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.command, "agent", "", "a `command` to run once a turn, with the conversation on stdin")
	flags.StringVarP(&o.endpoint, "endpoint", "e", "", "the `URL` of a running agent")
	flags.StringVarP(&o.method, "method", "m", o.method, "the endpoint's HTTP method")
	flags.StringArrayVarP(&o.headers, "header", "H", nil, "a header for the endpoint, as `key=value` (repeatable)")
	countVar(cmd, &o.timeoutMillis, "timeout-ms", 86_400_000, "how long a turn may take")
	flags.StringVar(&o.listen, "listen", "", "serve the tools at this fixed loopback `address`")
	countVar(cmd, &o.repeat, "repeat", 10_000, "replay so many times, and give the rate of divergence")
	flags.StringVar(&o.out, "out", "", "save the run that is shown to this `file`")
	cmd.MarkFlagsOneRequired("agent", "endpoint")
	cmd.MarkFlagsMutuallyExclusive("agent", "endpoint")
	addRules(cmd, &o.rules)
	o.isolation, o.judge = addIsolation(cmd), addJudge(cmd)
	addFormat(cmd)
	return cmd
}

func (o *replayOptions) run(cmd *cobra.Command, path string) error {
	original, err := recording.Load(path)
	if err != nil {
		return err
	}
	player, err := recording.NewPlayer(original, o.rules)
	if err != nil {
		return err
	}
	if err := o.checkOut(path); err != nil {
		return err
	}
	j, err := o.judge()
	if err != nil {
		return err
	}
	network, isolation, err := o.isolation.network(cmd, o.endpoint == "")
	if err != nil {
		return err
	}
	candidate, err := o.candidate(network)
	if err != nil {
		return err
	}
	server, err := world.Listen(o.listen)
	if err != nil {
		return text.At("--listen", 0, err)
	}
	defer server.Close()
	if candidate.Mount = server.Mount; o.listen != "" {
		candidate.Mount = server.MountRoot
	}
	if j != nil {
		candidate.Judge = judgeWording(cmd.Context(), j)
	}

	trials := make([]recording.Trial, o.repeat)
	for i := range trials {
		if trials[i], err = player.Play(cmd.Context(), candidate); err != nil {
			return err
		}
		if _, live := terminalWidth(cmd.ErrOrStderr()); live && o.repeat > 1 {
			notef(cmd, "run %d of %d: %s", i+1, o.repeat, trials[i].Verdict)
		}
	}
	result := player.Summarize(trials)
	result.Isolated, result.Notes = network != nil, append(result.Notes, isolation)
	if refused := network.Refused(); len(refused) > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("It was refused %s; allow what it needs with --allow-host.", text.List(refused)))
	}
	if shown := trials[result.Shown-1]; o.out != "" && shown.Diff != nil {
		if err := shown.Run.Save(o.out); err != nil {
			return err
		}
	}
	return recordingExit(output(cmd).RecordingReplay(result), result.Verdict)
}

// checkOut lets a replay replace only what an earlier replay wrote.
func (o *replayOptions) checkOut(input string) error {
	out, err := os.Stat(o.out)
	if err != nil {
		return nil
	}
	in, _ := os.Stat(input)
	if earlier, err := recording.Load(o.out); err != nil || os.SameFile(in, out) || !earlier.IsReplay() {
		return &text.Error{File: o.out, Cause: "a replay replaces only the output of another replay", Next: "choose another --out"}
	}
	return nil
}

func (o *replayOptions) candidate(network *isolate.Network) (recording.Candidate, error) {
	speaker, err := o.speaker(network)
	return recording.Candidate{Say: func(ctx context.Context, conversation []recording.Message, toolsURL string) (string, error) {
		turn := agent.Turn{ToolsURL: toolsURL}
		for _, m := range conversation {
			turn.Messages = append(turn.Messages, agent.Message(m))
		}
		reply, err := speaker.Say(ctx, turn)
		return reply.Content, err
	}}, err
}

func (o *replayOptions) speaker(network *isolate.Network) (agent.Speaker, error) {
	timeout := time.Duration(o.timeoutMillis) * time.Millisecond
	if o.endpoint == "" {
		command, err := agent.Split(o.command, "")
		return agent.Command{Command: command, Timeout: timeout, Secrets: agent.SecretsIn(os.Environ()), Start: network.Start}, text.At("--agent", 0, err)
	}
	if err := agent.CheckURL(o.endpoint); err != nil {
		return nil, text.At("--endpoint", 0, err)
	}
	header, err := parseRecordingHeaders(o.headers)
	return agent.Endpoint{URL: o.endpoint, Method: o.method, Header: header, Timeout: timeout}, text.At("--header", 0, err)
}
