package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Cleanup is what a command line says about a commit's message. The zero value is git commit -F.
type Cleanup struct {
	// Mode is the value of --cleanup.
	Mode   string
	Edited bool
	// Verbose is nil where the line leaves that to commit.verbose.
	Verbose *bool
	// Template is the value of --template.
	Template string
}

const scissors = " ------------------------ >8 ------------------------\n"

// CleanMessage returns a message as git would record it, without its last line breaks. It is empty
// where git would give the commit up: nothing but sign-offs, or a template that was left as it is.
func (r *Repo) CleanMessage(ctx context.Context, message string, how Cleanup) (string, error) {
	set, err := r.messageSettings(ctx)
	if err != nil {
		return "", err
	}
	verbose := !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(set["commit.verbose"]))
	if how.Verbose != nil {
		verbose = *how.Verbose
	}
	mode := cmp.Or(how.Mode, set["commit.cleanup"], "default")
	comment := cmp.Or(set["core.commentchar"], "#")
	if strings.EqualFold(comment, "auto") {
		comment = chosenComment(message)
	}
	if verbose || (mode == "scissors" && how.Edited) {
		message, _, _ = strings.Cut("\n"+message, "\n"+comment+scissors)
		message = strings.TrimPrefix(message, "\n")
	}
	if mode == "verbatim" {
		return strings.TrimRight(message, "\n"), nil
	}
	clean := []string{"stripspace"}
	if mode == "strip" || (mode == "default" && how.Edited) {
		clean = []string{"-c", "core.commentChar=" + comment, "stripspace", "--strip-comments"}
	}
	message, err = r.feed(ctx, message, clean...)
	if err != nil {
		return "", err
	}
	var template string
	if name := cmp.Or(how.Template, set["commit.template"]); name != "" && how.Edited {
		template, err = r.feed(ctx, r.readTemplate(name), clean...)
	}
	for line := range strings.Lines(strings.TrimPrefix(message, template)) {
		if line != "\n" && !strings.HasPrefix(line, "Signed-off-by: ") {
			return message, err
		}
	}
	return "", err
}

// messageSettings returns the settings that bear on a commit's message, by their keys in lower case.
// The newer core.commentString is filed under core.commentChar, and a key with no value is true.
func (r *Repo) messageSettings(ctx context.Context) (map[string]string, error) {
	listed, err := r.run(ctx, "config", "-z", "--get-regexp", `^(commit\.(cleanup|verbose|template)|core\.comment(char|string))$`)
	if err != nil && exitCode(err) != 1 {
		return nil, err
	}
	set := map[string]string{}
	for entry := range strings.SplitSeq(listed, "\x00") {
		key, value, given := strings.Cut(entry, "\n")
		set[strings.Replace(key, "commentstring", "commentchar", 1)] = value
		if !given {
			set[key] = "true"
		}
	}
	return set, nil
}

// chosenComment finds the character that git picked, which opens the last lines that it wrote for the editor.
func chosenComment(message string) string {
	above, _, cut := strings.Cut(message, scissors)
	last := strings.TrimRight(above, "\n")
	last = last[strings.LastIndexByte(last, '\n')+1:]
	if last != "" && (cut || strings.Contains("#;@!$%^&|:", last[:1])) {
		return last[:1]
	}
	return "#"
}

func (r *Repo) readTemplate(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(os.Getenv("HOME"), rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(r.dir, name)
	}
	text, _ := os.ReadFile(name) // Git has refused the commit by now if it could not read it.
	return string(text)
}

// MergeMessage returns the message that git has prepared for a merge, a revert or a cherry-pick.
func (r *Repo) MergeMessage() (string, error) {
	text, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_MSG"))
	return string(text), err
}

// Editor returns the shell command that git would edit a file with.
func (r *Repo) Editor(ctx context.Context) (string, error) {
	return r.run(ctx, "var", "GIT_EDITOR")
}
