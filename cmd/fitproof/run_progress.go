package main

import (
	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// countTrials is showCount for trials, which finish one at a time.
func countTrials(cmd *cobra.Command, total int) (step, finish func()) {
	add, finish := showCount(cmd, total, "trials")
	return func() { add(1) }, finish
}

// showCount shows a bar on stderr, if that is a terminal, until finish is called.
func showCount(cmd *cobra.Command, total int, things string) (add func(int), finish func()) {
	if _, isTerminal := terminalWidth(cmd.ErrOrStderr()); !isTerminal || total == 0 {
		return func(int) {}, func() {}
	}
	display := mpb.New(mpb.WithOutput(cmd.ErrOrStderr()), mpb.WithWidth(40))
	bar := display.AddBar(int64(total), mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.CountersNoUnit("%d of %d "+things)))
	return bar.IncrBy, func() {
		bar.Abort(true)
		display.Wait()
	}
}
