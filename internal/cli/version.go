package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is what the build set, or else what the Go toolchain recorded.
func (a *app) version() string {
	version := a.wiring.Version
	if version == "" {
		version = "devel"
		if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
			version = info.Main.Version
		}
	}
	return strings.TrimPrefix(version, "v")
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print iw's version",
		Example: "  iw version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			a.ui.Say("iw version %s", a.version())
			if a.verbose {
				a.ui.Say("built with %s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
			}
			return a.emit(map[string]string{"version": a.version(), "os": runtime.GOOS, "arch": runtime.GOARCH}, nil)
		},
	}
}
