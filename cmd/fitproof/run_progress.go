package main

import (
	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// countTrials shows a bar on stderr, if that is a terminal, until finish is called.
func countTrials(cmd *cobra.Command, total int) (step, finish func()) {
	if _, isTerminal := terminalWidth(cmd.ErrOrStderr()); !isTerminal || total == 0 {
		return func() {}, func() {}
	}
	display := mpb.New(mpb.WithOutput(cmd.ErrOrStderr()), mpb.WithWidth(40))
	bar := display.AddBar(int64(total), mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.CountersNoUnit("%d of %d trials")))
	return bar.Increment, func() {
		bar.Abort(true)
		display.Wait()
	}
}
