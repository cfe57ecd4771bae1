package cmdline

import (
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// gh finds the merge of a pull request in a command of GitHub's CLI.
func (f *finder) gh(c shell.Command) {
	const valued = "repo body body-file subject author-email match-head-commit method header field raw-field jq"
	o := parse(c.Args[1:], "RbFtAXHfq", valued)
	if o.has("help", "h", "disable-auto") || len(o.operands) < 2 {
		return
	}
	switch {
	case o.operands[0] == "pr" && o.operands[1] == "merge":
		args := slices.Clone(o.operands[2:])
		for _, repo := range slices.Concat([]string{c.Env["GH_REPO"]}, o.values("R"), o.values("repo")) {
			if repo != "" {
				args = append(args, "--repo="+repo)
			}
		}
		// The message and the subject may be anything, so only the arguments that choose the pull request must be known.
		c.Args = args
		f.add(c, Intent{Kind: Merge, What: "gh pr merge", Args: args, Doubt: f.doubt(c)})
	case o.operands[0] == "api" && mergesByAPI(c, o):
		f.add(c, Intent{Kind: Merge, What: "gh pr merge", Doubt: "it goes through gh api"})
	}
}

// mergesByAPI reports whether a call of gh api merges a pull request, through GraphQL or through REST.
func mergesByAPI(c shell.Command, o options) bool {
	endpoint := o.operands[1]
	if endpoint == "graphql" {
		return strings.Contains(strings.Join(c.Args, " "), "mergePullRequest(")
	}
	methods := append(o.values("X"), o.values("method")...)
	puts := slices.ContainsFunc(methods, func(method string) bool { return strings.EqualFold(method, "PUT") })
	return puts && strings.Contains(endpoint, "/pulls/") && strings.HasSuffix(endpoint, "/merge")
}
