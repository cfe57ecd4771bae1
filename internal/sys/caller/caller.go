// Package caller establishes who is calling: a person, an agent's session or a plain process.
// It looks at the caller's own environment and at the names of its ancestors, and at nothing
// that the caller passes as an argument.
package caller

import (
	"os"
	"os/user"
	"slices"
	"strconv"

	"seconder/internal/core/record"
)

// reviewerMarker is set in the environment of each reviewer that the gate launches.
const reviewerMarker = "SECONDER_REVIEWER"

// Current returns who is calling. A caller whose ancestry cannot be read is never a person.
func Current() record.Caller {
	who := look().caller()
	who.User = strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		who.User = account.Username
	}
	return who
}

// InsideReviewer reports whether the caller was started by a reviewer that the gate launched.
func InsideReviewer() bool { return look().reviewerSign() != "" }

// view is what a process can see of its own situation.
type view struct {
	getenv func(string) string
	self   process
	// ancestors are nearest first. When unread is set they stop short of the top.
	ancestors []process
	unread    error
	space     string
}

func look() view {
	v := view{getenv: os.Getenv, space: space()}
	v.self, v.ancestors, v.unread = lineage(os.Getpid())
	return v
}

func (v view) caller() record.Caller {
	if who, ok := v.agentCaller(); ok {
		return who
	}
	seen := v.reviewerSign()
	switch {
	case seen != "":
	case v.getenv(anyAgentMarker) != "":
		seen = anyAgentMarker + " is set"
	case v.unread != nil:
		seen = "its ancestry cannot be read (" + v.unread.Error() + ")"
	case !v.self.terminal:
		seen = "it has no controlling terminal"
	default:
		return record.Caller{Kind: record.CallerPerson}
	}
	return record.Caller{Kind: record.CallerProcess, Seen: seen}
}

// reviewerSign says what shows the caller to be inside a launched reviewer, or is empty.
// The ancestor counts as well as the marker, because some CLIs cut their children's environment.
func (v view) reviewerSign() string {
	if v.getenv(reviewerMarker) != "" {
		return reviewerMarker + " is set"
	}
	names := []string{"seconder", v.self.program()}
	for _, p := range v.ancestors {
		if len(p.args) > 1 && slices.Contains(names, p.program()) && subcommand(p.args[1:]) == "runner" {
			return "it runs under a reviewer that seconder launched"
		}
	}
	return ""
}

func subcommand(args []string) string {
	if len(args) > 2 && args[0] == "-C" {
		return args[2]
	}
	return args[0]
}
