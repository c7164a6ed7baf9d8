package repl

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Version comes from what the Go tool stamps on a build.
func Version() string {
	name, commit := "(devel)", "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		name = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return fmt.Sprintf("%s, commit %.12s, %s %s/%s", name, commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
