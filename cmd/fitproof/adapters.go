package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/evidence"
	"fitproof.example/fitproof/internal/text"
	"fitproof.example/fitproof/weights"
)

func newAdapters() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adapters [CANDIDATE...]",
		Short: "List what must still be written for each candidate",
		Long: `List the adapters that each candidate still needs, what each must prove and the false substitute
to avoid, and the four oracles that stay with your application. No weight changes the list.`,
		Example:           "  fitproof adapters\n  fitproof adapters inspect-ai --format markdown",
		ValidArgsFunction: completeCandidates,
	}
	options := addRankingFlags(cmd)
	addFormat(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, _, err := loadFacts(options)
		if err != nil {
			return err
		}
		if f.Candidates, err = pickCandidates(f, args); err != nil {
			return err
		}
		adapters := weights.ListAdapters(f, options.AsOf)
		noteBasis(cmd, adapters.Basis)
		return output(cmd).Adapters(adapters)
	}
	return cmd
}

// loadFacts serves a command that ranks nothing. It checks whatever was given, but needs no default workload.
func loadFacts(o *fitproof.Options) (*evidence.File, *fitproof.Config, error) {
	if o.Workload != "" || len(o.Weights) > 0 || o.Bonus != nil {
		in, err := fitproof.Load(*o)
		if err != nil {
			return nil, nil, err
		}
		return in.Evidence, in.Config, nil
	}
	f, err := fitproof.LoadEvidence(o.Evidence)
	if err != nil {
		return nil, nil, err
	}
	c, err := fitproof.LoadConfig(o.Config)
	return f, c, err
}

// pickCandidates returns those that are named, or all if none is.
func pickCandidates(f *evidence.File, names []string) ([]evidence.Candidate, error) {
	if len(names) == 0 {
		return f.Candidates, nil
	}
	var known, wanted []string
	for _, c := range f.Candidates {
		known = append(known, c.ID)
	}
	for _, name := range names {
		if !slices.Contains(known, text.ID(name)) {
			return nil, &text.Error{Cause: fmt.Sprintf("unknown candidate %q, which is not in %s", name, f.Path), Next: text.Suggest(name, known)}
		}
		wanted = append(wanted, text.ID(name))
	}
	return slices.DeleteFunc(slices.Clone(f.Candidates), func(c evidence.Candidate) bool { return !slices.Contains(wanted, c.ID) }), nil
}
