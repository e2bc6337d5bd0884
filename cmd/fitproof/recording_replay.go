package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"fitproof.example/fitproof/internal/agent"
	"fitproof.example/fitproof/internal/isolate"
	"fitproof.example/fitproof/internal/judge"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/internal/world"
	"fitproof.example/fitproof/scenario"
	"fitproof.example/fitproof/scenario/recording"
)

type replayOptions struct {
	target      func() (scenario.Target, error)
	listen, out string
	repeat      int
	rules       recording.Rules
	isolation   *isolationFlags
	judge       func() (*judge.Judge, error)
}

func newRecordingReplay() *cobra.Command {
	o := replayOptions{repeat: 1}
	cmd := &cobra.Command{
		Use:   "replay FILE (--agent CMD | --endpoint URL)",
		Short: "Play a recording to a candidate, and diff its behaviour",
		Long: `Play the user's turns to an agent, answer its tool calls from the recording, and print the diff.
The agent finds its tools at FITPROOF_URL, in the X-Fitproof-Url header, or at --listen.
A call that the recording cannot answer fails the run, and is never forwarded.`,
		Example: `  fitproof recording replay recordings/refund.json --agent 'python agent.py' --allow-host api.openai.com
  fitproof recording replay recordings/refund.json --endpoint http://localhost:8080/agent --repeat 20`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeJSON,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	o.target = addTarget(cmd)
	cmd.Flag("agent").Usage = "a `command` to run once a turn, with the conversation on stdin"
	cmd.Flag("endpoint").Usage = "the `URL` of a running agent"
	flags.StringVar(&o.listen, "listen", "", "serve the tools at this fixed loopback `address`")
	countVar(cmd, &o.repeat, "repeat", 10_000, "replay so many times, and give the rate of divergence")
	flags.StringVar(&o.out, "out", "", "save the run that is shown to this `file`")
	cmd.MarkFlagsOneRequired("agent", "endpoint")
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
	target, err := o.target()
	if err != nil {
		return err
	}
	network, isolation, err := o.isolation.network(cmd, target.Endpoint == "")
	if err != nil {
		return err
	}
	candidate, err := replayCandidate(target, network)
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

	trials, err := playTrials(cmd, player, candidate, o.repeat)
	if err != nil {
		return err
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
	return cmp.Or(output(cmd).RecordingReplay(result), exitFor(result.Verdict))
}

func playTrials(cmd *cobra.Command, player *recording.Player, to recording.Candidate, count int) (trials []recording.Trial, err error) {
	step, finish := countTrials(cmd, count)
	defer finish()
	trials = make([]recording.Trial, count)
	for i := 0; i < count && err == nil; i++ {
		trials[i], err = player.Play(cmd.Context(), to)
		step()
	}
	return trials, err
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

// replayCandidate speaks to the agent that the flags name.
func replayCandidate(target scenario.Target, network *isolate.Network) (recording.Candidate, error) {
	secrets := agent.SecretsIn(os.Environ())
	var speaker agent.Speaker = agent.Command{Command: target.Command, Timeout: target.Timeout, Secrets: secrets, Start: network.Start}
	if target.Endpoint != "" {
		var given agent.Given
		endpoint := agent.Endpoint{Method: strings.ToUpper(cmp.Or(target.Method, http.MethodPost)), Timeout: target.Timeout}
		var err error
		if endpoint.URL, err = given.URL(target.Endpoint); err != nil {
			return recording.Candidate{}, text.At("--endpoint", 0, err)
		}
		if endpoint.Header, err = given.Header(target.Headers); err != nil {
			return recording.Candidate{}, text.At("--header", 0, err)
		}
		if !slices.Contains(agent.Methods(), endpoint.Method) {
			return recording.Candidate{}, &text.Error{File: "--method", Cause: "unknown method", Next: text.Suggest(target.Method, agent.Methods())}
		}
		speaker, secrets = endpoint, secrets.With(given.Secrets...)
	}
	return recording.Candidate{Secrets: secrets, Say: func(ctx context.Context, conversation []recording.Message, toolsURL string) (string, error) {
		turn := agent.Turn{ToolsURL: toolsURL}
		for _, m := range conversation {
			turn.Messages = append(turn.Messages, agent.Message(m))
		}
		reply, err := speaker.Say(ctx, turn)
		return reply.Content, err
	}}, nil
}
