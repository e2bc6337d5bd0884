package main

import "github.com/spf13/cobra"

func newScore() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score",
		Short: "Rank the candidates into the order in which to prototype them",
		Long: `Rank the candidates by the sum of weight × level, plus a bonus for those that fit the workload.
The result is the order in which to prototype them, with the adapters that each still needs.`,
		Example: `  fitproof score
  fitproof score --workload multi-turn-simulation
  fitproof score --weight memory=6 --bonus 0 --format json`,
		Args: takes(0, 0),
	}
	options := addRankingFlags(cmd)
	addFormat(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := loadInputs(cmd, options)
		if err != nil {
			return err
		}
		return output(cmd).Score(in.Score())
	}
	return cmd
}
