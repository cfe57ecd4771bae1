package doctor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/agents"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/config"
	"seconder/internal/sys/reviewer"
)

// AddReviewer is the cure for a machine with too few reviewers.
func AddReviewer() string {
	return "install " + agents.List("or") + ", or add a model or a command reviewer to " + config.Name()
}

// reviewers returns those that the policy asks for and this machine can run.
func (e *exam) reviewers(cfg config.Config) []record.Reviewer {
	var runnable []record.Reviewer
	var names []string
	var faulty bool
	hasSeats := slices.ContainsFunc(e.rules.Review.By, record.NamesSeat)
	for _, r := range reviewer.Resolve(cfg, e.rules.Review.By) {
		if record.NamesSeat(r.Name) {
			continue
		}
		if r.Unavailable != "" {
			e.fault("reviewers", "cannot run "+r.Name+": "+r.Unavailable)
			faulty = true
			continue
		}
		runnable = append(runnable, r)
		names = append(names, r.Name+" ("+cmp.Or(r.Vendor, "vendor unknown")+")")
	}
	if len(runnable) == 0 && (hasSeats || faulty) {
		return nil
	}
	if len(runnable) == 0 {
		e.problem("reviewers", AddReviewer(), "none can be run here, so every change is held")
		return nil
	}
	e.ok("reviewers", "%s", strings.Join(names, ", then "))
	if hasSeats {
		return runnable
	}
	wanted := e.rules.Review.Approvals
	if len(runnable) < wanted {
		e.problem("reviewers", AddReviewer()+"; or lower review.approvals",
			"review.approvals is %d and only %d can be run here, so every change is held", wanted, len(runnable))
	} else {
		e.vendors(runnable)
	}
	return runnable
}

// seats names who holds each role and seat of review.by. That nobody does is a problem only with no other reviewer.
func (e *exam) seats(ctx context.Context, w *workspace.Workspace, launched int) {
	present, err := ops.Roster.Call(ctx, w, ops.None{})
	if err != nil {
		return
	}
	asked := func(m roster.Member) bool { return m.Live && slices.ContainsFunc(e.rules.Review.By, m.Holds) }
	anyone := launched > 0 || present.Find(asked) != nil
	for _, entry := range e.rules.Review.By {
		var holders []string
		for _, m := range present.Members {
			if m.Live && m.Holds(entry) {
				holders = append(holders, m.Reviewer().String())
			}
		}
		switch {
		case !record.NamesSeat(entry):
		case len(holders) > 0:
			e.ok("seats", "%s is held by %s", entry, strings.Join(holders, ", "))
		case anyone:
			e.ok("seats", "no live seat holds %s, so the other reviewers are asked", entry)
		default:
			e.problem("seats", desk.HowToSeat(entry), "no live seat holds %s, so every change is held", entry)
		}
	}
}

// ownScripts finds a reviewer that runs a file of the checkout, which is the change's own copy.
func (e *exam) ownScripts(cfg config.Config, root string) {
	for _, r := range cfg.Reviewers {
		for _, arg := range r.Command[min(1, len(r.Command)):] {
			info, err := os.Stat(filepath.Join(root, arg))
			if err != nil {
				continue
			}
			if info.Mode().IsRegular() && !filepath.IsAbs(arg) {
				e.problem("reviewers", "keep that file outside the repository, and give its absolute path",
					"%s's command names %s, so it would use the copy in the change under review", r.Name, arg)
			}
		}
	}
}

// vendors finds the agents whose changes too few reviewers could approve.
func (e *exam) vendors(runnable []record.Reviewer) {
	for _, author := range e.authors() {
		var barred []string
		for _, r := range runnable {
			if why := (gate.Authors{Seats: []record.Caller{author}}).Bars(e.rules, r.Name, r.Vendor); why != "" {
				barred = append(barred, why)
			}
		}
		if len(runnable)-len(barred) < e.rules.Review.Approvals {
			e.problem("reviewers", "install another vendor's CLI, or set a reviewer's vendor in "+config.Name(),
				"no second vendor for changes by %s, which review.other_vendor: require then holds: %s",
				author.Agent, strings.Join(barred, ", "))
		}
	}
}

// authors returns the agents that may write here: the caller, and each installed CLI.
func (e *exam) authors() []record.Caller {
	var authors []record.Caller
	if e.caller.Kind == record.CallerAgent {
		authors = append(authors, e.caller)
	}
	for _, cli := range reviewer.Resolve(config.Config{}, []string{"auto"}) {
		if !slices.ContainsFunc(authors, func(s record.Caller) bool { return s.Agent == cli.Name }) {
			authors = append(authors, record.Caller{Kind: record.CallerAgent, Agent: cli.Name, Vendor: cli.Vendor})
		}
	}
	if len(authors) == 0 {
		authors = append(authors, record.Caller{Kind: record.CallerAgent, Agent: "any agent"})
	}
	return authors
}
