package native

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/profcov/profcov/internal/config"
)

func TestEveryFlagIsAKeyOrIsRefusedByName(t *testing.T) {
	for _, command := range Commands().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !config.IsKey(flag.Name) {
				t.Errorf("the settings file does not know --%s of %s", flag.Name, command.Name())
			}
		})
	}
}
