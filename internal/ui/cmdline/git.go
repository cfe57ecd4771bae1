package cmdline

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// gitCall is a git command, split at its subcommand.
type gitCall struct {
	shell.Command
	verb string
	args []string
	// settings are the settings given for this one run, by their keys in lower case.
	settings map[string]string
	// elsewhere is set when the repository is named by other means than a folder.
	elsewhere bool
}

// valuedGitOptions are the options before git's subcommand that take the next word.
const valuedGitOptions = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"

// splitGit reads a git command's own options. The verb is empty if the command only prints help or has no subcommand.
func splitGit(c shell.Command) gitCall {
	g := gitCall{Command: c, settings: settingsIn(c.Env)}
	gitDir := c.Env["GIT_DIR"]
	rest := c.Args[1:]
	for ; len(rest) > 0 && strings.HasPrefix(rest[0], "-"); rest = rest[1:] {
		name, value, _ := strings.Cut(rest[0], "=")
		if len(rest) > 1 && among(valuedGitOptions, rest[0]) {
			rest = rest[1:]
			value = rest[0]
		}
		key, setting, _ := strings.Cut(value, "=")
		switch name {
		case "-C":
			g.Dir = g.Path(value)
		case "-c":
			g.settings[strings.ToLower(key)] = setting
		case "--config-env":
			g.settings[strings.ToLower(key)] = cmp.Or(c.Env[setting], shell.Unknown)
		case "--git-dir":
			gitDir = value
		case "--namespace", "--exec-path", "--bare":
			g.elsewhere = true
		case "--help", "-h", "--version":
			return g
		}
	}
	if gitDir != "" {
		g.elsewhere = true
		g.Dir = g.Path(gitDir)
		if filepath.Base(g.Dir) == ".git" {
			g.Dir = filepath.Dir(g.Dir)
		}
	}
	if len(rest) > 0 {
		g.verb, g.args = rest[0], rest[1:]
	}
	return g
}

// settingsIn returns the settings that git takes from its environment, by their keys in lower case.
func settingsIn(env map[string]string) map[string]string {
	settings := map[string]string{}
	for name, key := range env {
		if n, ok := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); ok {
			settings[strings.ToLower(key)] = env["GIT_CONFIG_VALUE_"+n]
		}
	}
	for setting := range strings.FieldsSeq(strings.ReplaceAll(env["GIT_CONFIG_PARAMETERS"], "'", "")) {
		key, value, _ := strings.Cut(setting, "=")
		settings[strings.ToLower(key)] = value
	}
	return settings
}

func (f *finder) git(c shell.Command) {
	g := splitGit(c)
	switch g.verb {
	case "", "status", "log", "diff", "show", "rev-parse", "rev-list", "ls-files", "ls-remote", "grep", "blame", "describe", "help":
		return
	case "add":
		f.writes = "git add"
		return
	case "push":
		f.push(g)
	case "send-pack", "http-push":
		f.add(g.Command, Intent{Kind: SkipHooks, What: "git " + g.verb})
	case "subtree":
		if slices.Contains(g.args, "push") {
			f.add(g.Command, Intent{Kind: Push, Doubt: "git subtree makes the commits as it pushes them"})
		}
	case "submodule":
		at := slices.Index(g.args, "foreach")
		if at >= 0 && among(strings.Join(g.args[at:], " "), "push") {
			f.add(g.Command, Intent{Kind: Push, Doubt: "it runs in each submodule"})
		}
	case "commit", "merge", "revert", "cherry-pick", "am", "rebase", "pull":
		f.commit(g)
	case "config":
		f.config(g)
	case "init", "clone":
		f.fresh = true
	case "branch", "remote", "tag":
		const listing = "-v -vv -a -r -l --all --verbose --list --show-current"
		changes := slices.ContainsFunc(g.args, func(arg string) bool { return !among(listing, arg) })
		if !changes {
			return
		}
		fallthrough
	case "checkout", "switch", "reset", "update-ref":
		f.add(g.Command, Intent{Kind: Commit, What: "git " + g.verb})
	// No alias can have the name of one of git's own commands, so the usual ones need no look-up.
	case "restore", "stash", "fetch", "rm", "mv", "worktree", "apply", "clean", "cat-file":
	default:
		if f.alias(g) {
			return
		}
	}
	f.busy = "git " + g.verb
}

// alias follows a git alias, and reports whether the subcommand is one.
func (f *finder) alias(g gitCall) bool {
	if !shell.Known(g.verb) {
		f.add(g.Command, Intent{Kind: Push, Doubt: "its subcommand is only known once it runs"})
		return false
	}
	f.unfolded++
	if f.unfolded > mostUnfolded {
		f.add(g.Command, Intent{Kind: Unreadable, Doubt: "it has too many git aliases"})
		return false
	}
	var texts []string
	name := strings.ToLower(g.verb)
	for _, key := range []string{"alias." + name, "alias." + name + ".command", "alias.." + name} {
		if text := cmp.Or(g.settings[key], f.aliases[key]); text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		texts = f.Alias(g.Dir, g.verb)
	}
	for _, text := range texts {
		f.unfold(g, text)
	}
	return len(texts) > 0
}

// unfold reads the definition of an alias in place of its name.
func (f *finder) unfold(g gitCall, text string) {
	// Settings reach what the alias runs, as git passes them on.
	from := shell.Command{Args: g.args, Dir: g.Dir, Env: map[string]string{}, Unsure: g.Unsure || g.elsewhere}
	maps.Copy(from.Env, g.Env)
	for key, value := range g.settings {
		from.Env["GIT_CONFIG_KEY_"+key] = key
		from.Env["GIT_CONFIG_VALUE_"+key] = value
	}
	script, byShell := strings.CutPrefix(text, "!")
	if !byShell {
		script = "git " + script
	}
	if len(g.args) > 0 {
		script += ` "$@"`
	}
	f.script(script, from)
}

// movesHooks reports whether a setting says where hooks are, or can bring in a setting that does.
func movesHooks(key string) bool {
	if key == "core.hookspath" || key == "include.path" {
		return true
	}
	return strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path")
}

// hooked finds the ways in which a command that should run seconder's hooks would skip or move them.
func (f *finder) hooked(g gitCall, skips bool) {
	if skips {
		f.add(g.Command, Intent{Kind: SkipHooks, What: "git " + g.verb + " --no-verify"})
	}
	for _, key := range slices.Sorted(maps.Keys(g.settings)) {
		if movesHooks(key) {
			f.add(g.Command, Intent{Kind: MoveHooks, What: key})
		}
	}
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if file := g.Env[name]; g.verb == "push" && file != "" && file != "/dev/null" && file != f.Getenv(name) {
			f.add(g.Command, Intent{Kind: MoveHooks, What: name})
		}
	}
}

func (f *finder) commit(g gitCall) {
	o := g.commitOptions()
	skip := []string{"no-verify"}
	if g.verb == "commit" {
		skip = append(skip, "n")
	}
	if o.has("help", "h", "dry-run") {
		return
	}
	f.hooked(g, (g.verb == "commit" || g.verb == "merge") && o.last("verify", skip...))
	f.redirects(g.Command)
	commit := Intent{Kind: Commit, What: "git " + g.verb}
	if g.verb == "commit" {
		commit.Draft, commit.Doubt = f.draft(g, o)
	}
	f.add(g.Command, commit)
	if g.verb == "rebase" {
		for _, script := range append(parse(g.args, "x", "").values("x"), o.values("exec")...) {
			f.script(script, shell.Command{Dir: g.Dir, Env: g.Env, Unsure: true})
		}
	}
}

// push notes a git push, and passes on only the options that choose refs. The hook tries the push before the user has
// allowed the command, so nothing in it may make git run a program.
func (f *finder) push(g gitCall) {
	const chooses = "f d force delete all branches mirror tags prune follow-tags no-follow-tags force-with-lease force-if-includes"
	const idle = "u q v o 4 6 set-upstream quiet verbose progress no-progress porcelain atomic no-atomic " +
		"push-option thin no-thin signed no-signed verify no-verify no-dry-run ipv4 ipv6 no-recurse-submodules"
	o := parse(g.args, "o", "push-option repo receive-pack exec recurse-submodules")
	if o.has("help", "h") || o.last("no-dry-run", "n", "dry-run") {
		return
	}
	f.hooked(g, o.last("verify", "no-verify"))
	f.redirects(g.Command)
	push := Intent{Kind: Push, Doubt: f.doubt(g.Command)}
	for _, given := range o.given {
		typed := given.flag()
		if given.long {
			typed = strings.TrimSuffix(typed+"="+given.value, "=")
		}
		switch {
		case given.isAmong(chooses):
			push.Args = append(push.Args, typed)
		case given.isAmong(idle):
		case given.is("recurse-submodules") && (given.value == "no" || given.value == "check"):
		default:
			push.Doubt = cmp.Or(push.Doubt, "it has the option "+typed)
		}
	}
	push.Args = slices.Concat(push.Args, []string{"--"}, o.operands)
	for name := range g.Env {
		if strings.HasPrefix(name, "GIT_") && !among("GIT_TERMINAL_PROMPT GIT_PAGER GIT_TRACE", name) {
			g.elsewhere = true
		}
	}
	if g.elsewhere || len(g.settings) > 0 {
		push.Doubt = cmp.Or(push.Doubt, "it changes git's settings")
	}
	f.add(g.Command, push)
}

// config notes a git config that writes a file or moves the hooks, and remembers any alias that it defines.
func (f *finder) config(g gitCall) {
	o := parse(g.args, "f", "file blob type default comment value")
	words := o.operands
	if len(words) == 0 {
		return
	}
	writes := o.has("unset", "unset-all", "remove-section", "rename-section")
	switch {
	case among("set unset remove-section rename-section", words[0]):
		words = words[1:]
		writes = true
	case words[0] == "get" || o.has("get-all", "get-regexp", "get-urlmatch"):
		return
	}
	// A key without a value only reads the setting.
	if len(words) == 0 || (!writes && len(words) < 2) {
		return
	}
	key := strings.ToLower(words[0])
	files := append(o.values("f"), o.values("file")...)
	switch {
	case len(files) > 0:
		f.add(g.Command, Intent{Kind: Write, What: g.Path(files[0])})
	case movesHooks(key) || key == "core" || strings.HasPrefix(key, "includeif.gitdir:**"):
		g.Unsure = g.Unsure || o.has("global", "system")
		f.add(g.Command, Intent{Kind: MoveHooks, What: key})
	case len(words) > 1:
		f.aliases[key] = words[1]
	}
}
