package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"seconder/internal/clone/doctor"
	"seconder/internal/clone/setup"
	"seconder/internal/clone/setup/agents"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
	"seconder/internal/ui/view"
)

// initResult is what init prints.
type initResult struct {
	Remote    string            `json:"remote"`
	Target    string            `json:"target"`
	Reviewers []record.Reviewer `json:"reviewers"`
	// Server is set where reviews run there.
	Server string `json:"server,omitempty"`
	setup.Report
	Notes []string `json:"notes"`
}

func (a *app) initCommand() *cobra.Command {
	var remote, branch string
	var receive bool
	var request agents.Request
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Guard this repository's main branch",
		Long: "Records the target, and installs the pre-push, commit-msg and post-commit hooks beside any that are there.\n" +
			"It writes nothing in the working tree, and can be run again to repair the hooks.\n\n" +
			"With --agent it also adds the MCP server, " +
			"a few lines of instructions and a before-tool hook to that CLI's settings.\n\n" +
			"With --receive, in the bare repository of a git server, it installs the pre-receive hook, which no pusher can skip.",
		Args: takes(0, 0),
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			cfg, err := config.Load()
			if err != nil {
				return err
			}
			if was, _ := w.Targets.Target(ctx); receive && !was.Receives() {
				remote = record.Here
			}
			if err := chooseTarget(ctx, w, remote, branch); err != nil {
				return err
			}
			result, err := install(ctx, w, cfg)
			if err != nil {
				return err
			}
			if err := installAgents(request, w.Repo.CommonDir, &result); err != nil {
				return err
			}
			return a.print(result, func() { a.printInit(result) })
		}),
	}
	cmd.Flags().StringVar(&remote, "remote", "", "the `REMOTE` to guard, if not origin")
	cmd.Flags().StringVar(&branch, "target", "", "the `BRANCH` to guard, if not the remote's default")
	cmd.Flags().BoolVar(&receive, "receive", false, "judge the pushes that this bare repository receives")
	agentFlags(cmd, &request)
	cmd.MarkFlagsMutuallyExclusive("receive", "remote")
	cmd.MarkFlagsMutuallyExclusive("receive", "agent")
	return cmd
}

// chooseTarget records a first target, or the other one that a person names.
func chooseTarget(ctx context.Context, w *workspace.Workspace, remote, branch string) error {
	was, err := w.Targets.Target(ctx)
	if err != nil {
		return err
	}
	if was != nil {
		if remote == "" && branch == "" {
			return nil
		}
		remote = cmp.Or(remote, was.Remote)
	}
	t, err := w.FindTarget(ctx, remote, branch, true)
	if err != nil {
		return err
	}
	if was == nil && (remote != "" || branch != "") && w.Caller.Kind == record.CallerAgent {
		// An agent's choice of a first target would be its choice of the rules.
		if !isUsualTarget(ctx, w, t) {
			return desk.RequirePerson(w.Caller, "choose the target")
		}
	}
	if was != nil && (was.Remote != t.Remote || was.Branch != t.Branch) {
		if err := desk.RequirePerson(w.Caller, "change the target"); err != nil {
			return err
		}
		err := confirm(ctx, "Change the target?", func(p *view.Printer) {
			p.Line("The gate guards %s. It will guard %s, and read its policy there.", was.Place(), t.Place())
		})
		if err != nil {
			return err
		}
	}
	return w.SetTarget(ctx, t)
}

// isUsualTarget reports whether init would have found t with no flags. If that cannot be told, it is not.
func isUsualTarget(ctx context.Context, w *workspace.Workspace, t record.Target) bool {
	remote := ""
	if t.Receives() {
		remote = record.Here
	}
	usual, err := w.FindTarget(ctx, remote, "", true)
	if err != nil {
		return false
	}
	return usual.Remote == t.Remote && usual.Branch == t.Branch
}

// install puts the hooks in place, and says what the user must still know or mend.
func install(ctx context.Context, w *workspace.Workspace, cfg config.Config) (initResult, error) {
	var result initResult
	program, err := setup.Program()
	if err != nil {
		return result, err
	}
	rules, err := w.Rules(ctx)
	if err != nil {
		return result, err
	}
	t, err := w.Target(ctx)
	if err != nil {
		return result, err
	}
	reviewers := append([]record.Reviewer{}, reviewer.Resolve(cfg, rules.Review.By)...)
	result = initResult{Remote: t.Remote, Target: t.Branch, Notes: []string{}, Reviewers: reviewers}
	if w.Server != nil {
		result.Server, result.Reviewers = w.Server.URL, []record.Reviewer{}
	}
	installHooks := setup.InstallHooks
	if t.Receives() {
		installHooks = setup.InstallReceiveHook
	}
	result.Report, err = installHooks(ctx, w.Repo, program)
	if err != nil {
		return result, err
	}
	if rules.Fault != "" {
		result.Problems = append(result.Problems,
			setup.Problem{What: "the target's policy cannot be read, so every change is held: " + rules.Fault,
				Cure: "commit a repair, and have a person waive it"})
	}
	if w.Server == nil && !slices.ContainsFunc(result.Reviewers, func(r record.Reviewer) bool { return r.Unavailable == "" }) {
		result.Problems = append(result.Problems, setup.Problem{What: "no reviewer can be run here, so every change is held",
			Cure: doctor.AddReviewer() + ", then run seconder doctor"})
	}
	if rules.Mode != policy.Enforce {
		result.Notes = append(result.Notes, fmt.Sprintf("The policy has mode: %s, so no push is stopped.", rules.Mode))
	}
	if t.Receives() {
		tips, err := w.Repo.Refs(ctx, t.Branch)
		if err != nil {
			return result, err
		}
		if len(tips) == 0 {
			result.Notes = append(result.Notes,
				fmt.Sprintf("%s does not exist yet. Until it does every branch is gated, and a first push is reviewed whole.",
					record.ShortRef(t.Branch)))
		}
		return result, nil
	}
	if !t.Published && w.Server == nil {
		known, err := w.Repo.Refs(ctx, t.Branch, t.Tracking(t.Branch))
		if err != nil {
			return result, err
		}
		branch := record.ShortRef(t.Branch)
		switch {
		case len(known) == 0 && w.Repo.Head != "":
			result.Problems = append(result.Problems,
				setup.Problem{What: fmt.Sprintf("there is no branch %s, here or on %s", branch, t.Remote),
					Cure: "make that branch, or a person runs: seconder init --target BRANCH"})
		default:
			result.Notes = append(result.Notes,
				fmt.Sprintf("%s is not on %s yet. What it holds now needs no review; all later work does.", branch, t.Remote))
		}
	}
	if gap := setup.Jujutsu(w.Repo); gap != nil {
		result.Notes = append(result.Notes, gap.What+". To be gated, "+gap.Cure+".")
	}
	if slices.ContainsFunc(rules.Review.By, record.NamesSeat) {
		result.Notes = append(result.Notes, howToSubmit(w.Repo.Root, rules.Review.By)...)
	}
	if rules.Gate.Push != policy.PushAll {
		result.Notes = append(result.Notes, "A merge made on a forge, such as a pull request's, passes no local hook. "+
			"To have every pushed branch reviewed first (gate.push: all), commit the result of: seconder policy set gate.push all")
	}
	return result, nil
}

func (a *app) printInit(result initResult) {
	target := &record.Target{Remote: result.Remote, Branch: result.Target}
	a.out.Line("Pushes to %s now need a review.", a.out.Paint(view.Strong, target.Place()))
	for _, done := range result.Done {
		a.out.Line("  %s", done)
	}
	if result.Server != "" {
		a.out.Line("  reviews and records: %s", result.Server)
	}
	label := "reviewer"
	for _, r := range result.Reviewers {
		if r.Unavailable != "" {
			a.out.Line("  cannot run %s: %s", r.Name, r.Unavailable)
			continue
		}
		if record.NamesSeat(r.Name) {
			r.Vendor = "a running agent; see seconder seat list"
		}
		a.out.Line("  %s: %s (%s)", label, a.out.Paint(view.Strong, r.Name), cmp.Or(r.Vendor, "vendor unknown"))
		label = "then"
	}
	if len(result.Reviewers) > 1 {
		a.out.Line("  A reviewer of the author's own vendor goes last.")
	}
	a.printProblems(result.Problems)
	for _, note := range result.Notes {
		a.out.Line("")
		a.out.Line("%s", note)
	}
}

func (a *app) printProblems(problems []setup.Problem) {
	for _, problem := range problems {
		a.out.Line("%s: %s", a.out.Paint(view.Bad, "problem"), problem.What)
		a.out.Line("  cure: %s", problem.Cure)
	}
}
