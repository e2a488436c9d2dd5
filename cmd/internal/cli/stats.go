package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/report"
)

func (a *app) statsCommand() *cobra.Command {
	var selection report.Selection
	command := &cobra.Command{
		Use:   "stats",
		Short: "Sum up this project's runs: what they cost, and which gates fail",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := a.workplace(cmd.Context())
			if err != nil {
				return err
			}
			stats, err := w.Store.Stats(selection)
			if err != nil {
				return err
			}
			return show(a, stats, func() { a.out.Stats(stats) })
		},
	}
	command.Flags().Func("since", "count only the runs begun since `WHEN`: 30d, 12h or a date such as 2027-01-31", func(text string) (err error) {
		selection.Since, err = parseSince(text, time.Now())
		return err
	})
	command.Flags().BoolVar(&selection.Scripted, "scripted", false, "count scripted answers in place of real ones")
	return command
}

func parseSince(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil {
		return now.AddDate(0, 0, -int(days)), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("give an age such as 30d or 12h, or a date such as %s", now.Format(time.DateOnly))
}
