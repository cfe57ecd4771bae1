package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/shell"
)

// Draft is what a git commit or git merge command line says about the commit.
type Draft struct {
	Amend bool
	// All is -a. Paths are taken from the working tree, and with Only nothing else is committed.
	All, Only bool
	Paths     []string
	// Message joins the values of -m, and File is the absolute path that -F gives.
	Message, File string
	// Edits is set when the line asks for an editor, or gives no message.
	Edits             bool
	Cleanup, Template string
	// Verbose is nil where the line leaves that to git's settings.
	Verbose *bool
}

// DraftOf reads the arguments of a running git, which has unfolded any alias by then.
func DraftOf(args []string) Draft {
	if len(args) == 0 {
		return Draft{}
	}
	g := splitGit(shell.Command{Args: args})
	return g.draft(g.commitOptions())
}

func (g gitCall) commitOptions() options {
	if g.verb == "commit" {
		const valued = "message file reuse-message reedit-message fixup squash author date cleanup template trailer " +
			"pathspec-from-file"
		return parse(g.args, "mFCctS?u?", valued)
	}
	return parse(g.args, "mFsXS?", "message file strategy strategy-option into-name exec onto cleanup")
}

func (g gitCall) draft(o options) Draft {
	d := Draft{Cleanup: o.final("cleanup")}
	if g.verb != "commit" {
		d.Verbose = new(false)
		return d
	}
	d.Amend = o.last("no-amend", "amend")
	d.All = o.has("a") || slices.ContainsFunc(o.given, func(o option) bool { return o.name == "all" })
	d.Paths = o.operands
	d.Only = o.has("o", "only") || (len(d.Paths) > 0 && !o.has("i", "include"))
	var paragraphs []string
	for _, given := range o.given {
		if given.is("m") || given.is("message") {
			paragraphs = append(paragraphs, given.value)
		}
	}
	d.Message = strings.Join(paragraphs, "\n\n")
	d.Template = o.final("t", "template")
	if file := o.final("F", "file"); file != "" {
		d.File = g.Path(file)
	}
	d.Edits = o.last("no-edit", "e", "edit") || !o.has("m", "message", "F", "file", "C", "reuse-message", "fixup", "no-edit")
	if o.has("v", "verbose", "no-verbose") {
		d.Verbose = new(o.last("no-verbose", "v", "verbose"))
	}
	return d
}

// draft returns what the line says about a commit. It also says why the commit cannot be told from the line
// alone, if it cannot.
func (f *finder) draft(g gitCall, o options) (*Draft, string) {
	const plain = "m F a o i q v n S message file all only include amend no-amend no-edit cleanup " +
		"quiet verbose no-verbose verify no-verify " +
		"author date reset-author allow-empty gpg-sign no-gpg-sign no-post-rewrite no-signoff"
	d := g.draft(o)
	doubt := ""
	for _, given := range o.given {
		if !given.isAmong(plain) {
			doubt = "it has the option " + given.flag()
		}
	}
	switch {
	case f.writes != "":
		doubt = "it follows " + f.writes + ", which may change what it holds"
	case d.Edits && doubt == "":
		doubt = "it opens an editor"
	case o.final("F", "file") == "-":
		doubt = "it reads its message from stdin"
	case g.elsewhere || g.Env["GIT_INDEX_FILE"] != "":
		doubt = "it names another repository or index"
	}
	return &d, cmp.Or(f.doubt(g.Command), doubt)
}
