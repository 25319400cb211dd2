package config_test

import (
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/testkit"
)

func TestTheSourceRootMustBeAFolder(t *testing.T) {
	for name, isFolder := range map[string]bool{"releases": true, "README.md": false, "absent": false} {
		sources := config.Sources{Root: testkit.Path(name)}
		if err := sources.Check(); (err == nil) != isFolder {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
