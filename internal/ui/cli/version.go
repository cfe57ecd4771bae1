package cli

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// version falls back on what Go read from git at the build: a tag, or else a date and a commit.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
