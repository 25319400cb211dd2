package native

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/policy"
)

// settingsFile is the file of one command, and what was taken from it.
type settingsFile struct {
	// path and isRefused are --config and --no-config.
	path      string
	isRefused bool

	// settings is nil if there is no file.
	settings *config.Settings
	taken    []string
	// skipsPatch is set if the file has thresholds on changed code, and there is no diff.
	skipsPatch bool
	// skipsLimits is set if it has limits on the change from a baseline, and there is none.
	skipsLimits bool
}

func (s *settingsFile) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&s.path, "config", "", "take settings from `FILE`, not from the nearest "+config.SettingsName)
	flags.BoolVar(&s.isRefused, "no-config", false, "take no settings from a file")
	root.MarkFlagsMutuallyExclusive("config", "no-config")
}

// load gives each flag that the user left out its value from the file. Keys of other commands are passed over.
func (s *settingsFile) load(command *cobra.Command) error {
	flags := command.Flags()
	// Commands that read no inputs, such as help, must work beside a broken file.
	readsInputs := flags.Lookup("strict") != nil || flags.Lookup("memory") != nil
	if s.isRefused || !readsInputs {
		return nil
	}
	if !flags.Changed("config") {
		s.path = findSettings()
		if s.path == "" {
			return nil
		}
	}
	settings, err := config.ReadSettings(s.path)
	if err != nil {
		return err
	}
	s.settings = settings
	// Sorting puts diff before fail-under and baseline before max-drop, which depend on them.
	for _, key := range slices.Sorted(maps.Keys(settings.Values)) {
		flag := flags.Lookup(key)
		// For doctor and gaps, --json is a switch and no file.
		if flag == nil || flag.Changed || config.IsOutputKey(key) && flag.Value.Type() == "bool" {
			continue
		}
		if _, meansOther := flag.Annotations[notFromSettings]; meansOther {
			continue
		}
		if err := s.set(flags, key); err != nil {
			return settings.Blame(key, err)
		}
	}
	return nil
}

const notFromSettings = "not-from-settings"

// keepFromSettings is for a flag whose key means something else, to another command.
func keepFromSettings(command *cobra.Command, flag string) {
	command.Flags().Lookup(flag).Annotations = map[string][]string{notFromSettings: nil}
}

// findSettings returns a path from the current folder, or "".
func findSettings() string {
	folder, err := os.Getwd()
	if err != nil {
		return ""
	}
	path := config.FindSettings(folder, git.Root(folder))
	if relative, err := filepath.Rel(folder, path); err == nil {
		return relative
	}
	return path
}

func (s *settingsFile) set(flags *pflag.FlagSet, key string) error {
	values := s.settings.Values[key]
	if err := policy.CheckSetting(key, values); err != nil {
		return err
	}
	if (key == "max-drop" || key == "max-lost") && !flags.Changed("baseline") {
		s.skipsLimits = true
		return nil
	}
	for _, value := range values {
		isOnPatch := strings.HasPrefix(key, "fail-under") && strings.HasPrefix(strings.TrimSpace(value), config.PatchMetric)
		if isOnPatch && !flags.Changed("diff") {
			s.skipsPatch = true
		} else if err := flags.Set(key, value); err != nil {
			return err
		}
	}
	s.taken = append(s.taken, key)
	return nil
}

// complete adds to the options what the file has beyond flags.
func (s *settingsFile) complete(options *config.Options) {
	if s.settings == nil {
		return
	}
	options.SettingsFile = s.path
	options.Sources.GlobFolders = s.settings.GlobFolders(s.taken)
	options.Gate.SkipsPatch = s.skipsPatch
	options.Gate.SkipsLimits = s.skipsLimits
	for _, component := range s.settings.Components {
		if options.Gate.Diff == "" && slices.ContainsFunc(component.Thresholds, config.Threshold.NeedsDiff) {
			component.Thresholds = slices.DeleteFunc(slices.Clone(component.Thresholds), config.Threshold.NeedsDiff)
			options.Gate.SkipsPatch = true
		}
		options.Gate.Components = append(options.Gate.Components, component)
	}
}
