package cmdline

import (
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// jujutsuVerbs are the usual ones of jj's own commands. No alias can have their names, so they need no look-up.
const jujutsuVerbs = "abandon absorb bookmark commit config describe diff edit evolog file git help log new next op operation " +
	"prev rebase resolve restore root show split squash st status tag undo workspace"

// valuedJujutsuOptions are the global options of jj that take a value.
const valuedJujutsuOptions = "-R --repository --at-operation --at-op --color --config --config-toml --config-file"

// jujutsu looks at a command of jj, the other front end to git's repositories.
func (f *finder) jujutsu(c shell.Command) {
	f.busy = "jj"
	// jj takes its global options anywhere, and never a shortened one.
	var words []string
	verbAt, dir := 0, c.Dir
	for at := 1; at < len(c.Args) && c.Args[at] != "--"; at++ {
		name, value, attached := strings.Cut(c.Args[at], "=")
		if strings.HasPrefix(name, "-R") && name != "-R" {
			name, value, attached = "-R", c.Args[at][len("-R"):], true
		}
		if among(valuedJujutsuOptions, name) && !attached && at+1 < len(c.Args) {
			at++
			value = c.Args[at]
		}
		switch {
		case name == "-R" || name == "--repository":
			dir = c.Path(value)
		case name == "--dry-run" || name == "--help" || name == "-h":
			return
		case !strings.HasPrefix(name, "-"):
			if len(words) == 0 {
				verbAt = at
			}
			words = append(words, c.Args[at])
		}
	}
	switch {
	case len(words) > 1 && words[0] == "git" && (words[1] == "push" || !shell.Known(words[1])):
		c.Dir = dir
		f.add(c, Intent{Kind: JujutsuPush, What: "jj git push"})
	case len(words) > 1 && words[0] == "util" && words[1] == "exec":
		c.Args = c.Args[slices.Index(c.Args, "exec")+1:]
		if len(c.Args) > 0 && c.Args[0] == "--" {
			c.Args = c.Args[1:]
		}
		f.script(`"$@"`, c)
	case len(words) > 0 && !among(jujutsuVerbs, words[0]) && f.unfolded < mostUnfolded:
		f.unfolded++
		if meant := f.JujutsuAlias(dir, words[0]); len(meant) > 0 {
			c.Args = slices.Concat(c.Args[:verbAt], meant, c.Args[verbAt+1:])
			f.jujutsu(c)
		}
	}
}
