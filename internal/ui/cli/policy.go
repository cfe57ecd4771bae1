package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"seconder/internal/clone/policyfile"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/ui/view"
)

// policyInForce is what policy show prints.
type policyInForce struct {
	Target string `json:"target"`
	// Found is false when the target has no policy file.
	Found  bool          `json:"found"`
	Policy policy.Policy `json:"policy"`
	Notes  []string      `json:"notes"`
}

// policyFile is what policy check, set and edit print.
type policyFile struct {
	File    string   `json:"file"`
	Found   bool     `json:"found"`
	Valid   bool     `json:"valid"`
	Changed bool     `json:"changed"`
	Line    int      `json:"line,omitempty"`
	Error   string   `json:"error,omitempty"`
	Notes   []string `json:"notes"`
}

func (a *app) policyCommand() *cobra.Command {
	return parent("policy", "Show, check or change the gate's rules", &cobra.Command{
		Use: "show", Short: "Print the policy in force, with the defaults filled in",
		Args: takes(0, 0), RunE: a.reads(a.showPolicy),
	}, &cobra.Command{
		Use: "check [FILE]", Short: "Check this checkout's " + policy.File + ", or another file",
		Args: takes(0, 1), RunE: a.checkPolicy,
	}, &cobra.Command{
		Use: "set KEY VALUE", Short: "Change one key in this checkout's " + policy.File + ", and keep its comments",
		Example: "  seconder policy set gate.push all\n  seconder policy set risk.person_paths '*.sql, billing/'",
		Args:    takes(2, 2), RunE: a.setPolicy,
	}, &cobra.Command{
		Use: "edit", Short: "Open this checkout's " + policy.File + " in git's editor, then check it",
		Args: takes(0, 0), RunE: a.editPolicy,
	})
}

func (a *app) showPolicy(ctx context.Context, w *workspace.Workspace, _ []string) error {
	rules, err := w.Rules(ctx)
	if err != nil {
		return err
	}
	t, err := w.Target(ctx)
	if err != nil {
		return err
	}
	branch := record.ShortRef(t.Branch)
	if rules.Fault != "" {
		return fmt.Errorf("the policy on %s cannot be read, so every change is held: %s\n"+
			"repair it with seconder policy edit, commit that, and have a person waive the change", branch, view.Inline(rules.Fault))
	}
	result := policyInForce{Target: t.Branch, Found: rules.Found, Policy: rules.Policy, Notes: []string{}}
	if w.Repo.Root != "" {
		draft, err := policyfile.Working(w.Repo.Root)
		if err != nil {
			result.Notes = append(result.Notes, err.Error())
		} else if how := draft.Differs(rules); how != "" {
			result.Notes = append(result.Notes, how)
		}
	}
	return a.print(result, func() {
		source := fmt.Sprintf("%s on %s, with the defaults filled in", policy.File, branch)
		if !rules.Found {
			source = fmt.Sprintf("the defaults, since %s has no %s", branch, policy.File)
		}
		a.out.Block("# In force: ", source+".")
		a.out.Block("", rules.YAML())
		for _, note := range result.Notes {
			a.talk.Line("note: %s", note)
		}
	})
}

// readDraft reads the file that is named, or else the policy in this checkout.
func (a *app) readDraft(ctx context.Context, args []string) (policyfile.Draft, error) {
	if len(args) > 0 {
		return policyfile.Read(a.fileAt(args[0]))
	}
	repo, err := git.Open(ctx, a.dir)
	if err != nil {
		return policyfile.Draft{}, err
	}
	return policyfile.Working(repo.Root)
}

func (a *app) checkPolicy(cmd *cobra.Command, args []string) error {
	draft, err := a.readDraft(cmd.Context(), args)
	if err != nil {
		return err
	}
	name := policy.File
	if len(args) > 0 {
		name = args[0]
	}
	said := name + " is valid."
	if !draft.Found {
		said = "This checkout has no " + name + ", which is valid: every key has a default."
	}
	return a.printDraft(draft, name, false, said)
}

func (a *app) setPolicy(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	repo, err := git.Open(ctx, a.dir)
	if err != nil {
		return err
	}
	// Two at once would lose a key. Some file systems cannot lock a folder, which is no reason to refuse.
	lock := flock.New(repo.GitDir, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil && ctx.Err() != nil {
		return err
	}
	draft, err := policyfile.Working(repo.Root)
	if err != nil {
		return err
	}
	if !draft.Found {
		draft.Text = policy.Template()
	}
	text, err := policy.Set(draft.Text, args[0], args[1])
	if err != nil {
		return err
	}
	if draft.Found && bytes.Equal(text, draft.Text) {
		return a.printDraft(draft, policy.File, false, fmt.Sprintf("%s already has that value in %s.", args[0], policy.File))
	}
	if err := writePolicy(draft.Path, text); err != nil {
		return err
	}
	draft.Text, draft.Found = text, true
	var notes []string
	if strings.EqualFold(args[0], "review.by") {
		// printDraft reports a text that does not parse.
		if rules, err := policy.Parse(text); err == nil {
			notes = howToSubmit(repo.Root, rules.Review.By)
		}
	}
	return a.printDraft(draft, policy.File, true, fmt.Sprintf("Set %s in %s.", args[0], policy.File), notes...)
}

func writePolicy(path string, text []byte) error {
	if err := renameio.WriteFile(path, text, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w; check that you may write in its folder", policy.File, err)
	}
	return nil
}

// editPolicy edits in place: the working copy rules nothing, so even a faulty one is safe to leave there.
func (a *app) editPolicy(cmd *cobra.Command, _ []string) error {
	repo, err := git.Open(cmd.Context(), a.dir)
	if err != nil {
		return err
	}
	before, err := policyfile.Working(repo.Root)
	if err != nil {
		return err
	}
	editor, err := repo.Editor(cmd.Context())
	if err != nil {
		return fmt.Errorf("git names no editor (%w); set EDITOR, or use seconder policy set KEY VALUE", err)
	}
	if !a.atKeyboard() && needsTerminal(editor) {
		return fmt.Errorf("the editor %q needs a terminal, and there is none here; use seconder policy set KEY VALUE, "+
			"or change %s and run seconder policy check", editor, policy.File)
	}
	if !before.Found {
		before.Text = policy.Template()
		if err := writePolicy(before.Path, before.Text); err != nil {
			return err
		}
	}
	failed := a.runEditor(editor, before.Path, cmd.ErrOrStderr())
	after, err := policyfile.Working(repo.Root)
	if err != nil {
		return err
	}
	changed := !bytes.Equal(before.Text, after.Text)
	if !before.Found && !changed {
		if err := os.Remove(after.Path); err != nil {
			return err
		}
		after = policyfile.Draft{Path: after.Path}
	}
	switch {
	case failed != nil && changed:
		return fmt.Errorf("the editor %q failed (%w); what it saved stays in %s, so run seconder policy check",
			editor, failed, policy.File)
	case failed != nil:
		return fmt.Errorf("the editor %q failed (%w), and nothing was changed; name another in GIT_EDITOR, "+
			"or use seconder policy set KEY VALUE", editor, failed)
	case changed:
		return a.printDraft(after, policy.File, true, policy.File+" is changed, and valid.")
	}
	return a.printDraft(after, policy.File, false, "Nothing was changed.")
}

// needsTerminal knows the usual editors that would wait for ever on an agent's pipe.
func needsTerminal(editor string) bool {
	program, _, _ := strings.Cut(editor, " ")
	return slices.Contains([]string{"editor", "vi", "vim", "nvim", "nano", "pico", "micro", "hx"}, filepath.Base(program))
}

// runEditor takes no context, since an interrupt that is meant for the editor must not end it.
func (a *app) runEditor(editor, path string, stderr io.Writer) error {
	cmd := exec.Command("/bin/sh", "-c", editor+` "$@"`, editor, path)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(path), stderr, stderr
	if a.atKeyboard() {
		cmd.Stdin = a.stdin
	}
	if a.out.Terminal() {
		cmd.Stdout = a.stdout
	}
	return cmd.Run()
}

// printDraft prints said if the draft is valid, and otherwise refuses with its line.
func (a *app) printDraft(draft policyfile.Draft, name string, changed bool, said string, notes ...string) error {
	_, err := policy.Parse(draft.Text)
	result := policyFile{File: draft.Path, Found: draft.Found, Valid: err == nil, Changed: changed,
		Notes: append([]string{}, notes...)}
	if fault, ok := errors.AsType[*policy.Error](err); ok {
		result.Line = fault.Line
		err = fmt.Errorf("%s:%d: %s", name, fault.Line, fault.Problem)
	}
	switch {
	case err != nil:
		result.Error = err.Error()
		a.exit = exitRefused
		a.talk.Error(err)
		if changed {
			result.Notes = append(result.Notes, "Your edits are saved. To mend them, run: seconder policy edit")
		}
	case changed:
		result.Notes = slices.Insert(result.Notes, 0,
			"It takes effect once it is on the target. Commit it; a change to the policy needs a review and a person.")
	}
	return a.print(result, func() {
		printer := a.talk
		if result.Valid {
			printer = a.out
			printer.Line("%s", said)
		}
		for _, note := range result.Notes {
			printer.Line("%s", note)
		}
	})
}
