package native

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
)

// limitFlags are the bounds on the change from a baseline, as they were typed.
type limitFlags struct {
	drops []string
	lost  int
}

func addBaselineFlag(command *cobra.Command, gate *config.Gate) {
	command.Flags().StringVar(&gate.Baseline, "baseline", "", "compare with the snapshot or LCOV in `FILE`")
}

// checkBaselineFlag keeps an unset variable in a script from switching the comparison off.
func checkBaselineFlag(command *cobra.Command, gate *config.Gate) error {
	if command.Flags().Changed("baseline") && gate.Baseline == "" {
		return errors.New("--baseline is empty")
	}
	return nil
}

func (f *limitFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.drops, "max-drop", nil,
		"exit 3 if a total is more than `METRIC=POINTS,...` below the baseline's")
	flags.IntVar(&f.lost, "max-lost", 0, "exit 3 if more than `LINES` lines ran in the baseline and do not now")
}

// apply checks the flags, and adds them to the gate.
func (f *limitFlags) apply(command *cobra.Command, gate *config.Gate) (err error) {
	if gate.MaxDrops, err = config.ParseDrops(f.drops); err != nil {
		return fmt.Errorf("--max-drop: %w", err)
	}
	hasDrop, hasLost := command.Flags().Changed("max-drop"), command.Flags().Changed("max-lost")
	switch {
	case hasDrop && len(gate.MaxDrops) == 0:
		return errors.New("--max-drop is empty")
	case hasDrop && gate.Baseline == "":
		return errors.New("--max-drop needs --baseline")
	case hasLost && gate.Baseline == "":
		return errors.New("--max-lost needs --baseline")
	case f.lost < 0:
		return fmt.Errorf("--max-lost takes a number of lines, not %d", f.lost)
	case hasLost:
		gate.MaxLost = &f.lost
	}
	return checkBaselineFlag(command, gate)
}
