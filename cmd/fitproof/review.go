package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"fitproof.example/fitproof"
	"fitproof.example/fitproof/proofs"
)

func newReview() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Rank the candidates, list their adapters, and run both proofs",
		Long: `Rank the candidates, list the adapters that each needs, and run both proofs through the built-in harness,
each candidate that is installed, and each harness under [harnesses]. It ends with a statement of who
got through, who did not, and who was not run, and with the recommendation that follows.

The exit status is 0 whatever it found. To fail a build on a proof, use 'fitproof prove'.`,
		Example: `  fitproof review
  fitproof review --install --ablate
  fitproof review --workload multi-turn-simulation --out docs/decisions`,
		Args: takes(0, 0),
	}
	ranking, proving, record := addRankingFlags(cmd), addProofFlags(cmd), addRecordFlags(cmd)
	addFormat(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := loadInputs(cmd, ranking)
		if err == nil {
			err = record.checkBeforeRunning(cmd, in)
		}
		if err != nil {
			return err
		}
		results, err := proveAll(cmd, reviewHarnesses(in), in.Config, *proving)
		if err != nil {
			return err
		}
		review := in.Review(results.Results)
		if err := output(cmd).Review(review); err != nil {
			return err
		}
		// An interrupted review has said what it knows, and is no ground for a record.
		if err := cmd.Context().Err(); err != nil || record.out == "" {
			return err
		}
		return record.writeAfterReview(cmd, *ranking, review)
	}
	return cmd
}

// reviewHarnesses is the baseline, each candidate that has a harness in the prototype order, and the configuration's others.
func reviewHarnesses(in *fitproof.Inputs) (all []proofs.Harness) {
	names := []string{proofs.Builtin}
	for _, st := range in.Score().Ranking {
		names = append(names, st.ID)
	}
	seen := map[string]bool{}
	for _, name := range append(names, slices.Sorted(maps.Keys(in.Config.Harnesses))...) {
		if h, ok := harnessFor(in.Config, name); ok && !seen[name] {
			all, seen[name] = append(all, h), true
		}
	}
	return all
}
