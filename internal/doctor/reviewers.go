package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seconder/internal/config"
	"seconder/internal/gate"
	"seconder/internal/record"
	"seconder/internal/reviewer"
)

const addReviewer = "install claude, codex, gemini, copilot or opencode, or add a command reviewer to the user configuration"

// reviewers returns those that the policy asks for and this machine can run.
func (e *exam) reviewers(cfg config.Config) (runnable []record.Reviewer) {
	var names []string
	for _, r := range reviewer.Resolve(cfg, e.rules.Review.By) {
		if r.Unavailable != "" {
			e.fault("reviewers", "cannot run "+r.Name+": "+r.Unavailable)
			continue
		}
		runnable, names = append(runnable, r), append(names, r.Name+" ("+cmp.Or(r.Vendor, "vendor unknown")+")")
	}
	if len(runnable) == 0 {
		e.problem("reviewers", addReviewer, "none can be run here, so every change is held")
		return nil
	}
	e.ok("reviewers", "%s", strings.Join(names, ", then "))
	if wanted := e.rules.Review.Approvals; len(runnable) < wanted {
		e.problem("reviewers", addReviewer+"; or lower review.approvals",
			"review.approvals is %d and only %d can be run here, so every change is held", wanted, len(runnable))
	} else {
		e.vendors(runnable)
	}
	return runnable
}

// ownScripts finds a reviewer that runs a file of the checkout, which is the change's own copy.
func (e *exam) ownScripts(cfg config.Config, root string) {
	for _, r := range cfg.Reviewers {
		for _, arg := range r.Command[min(1, len(r.Command)):] {
			if info, err := os.Stat(filepath.Join(root, arg)); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(arg) {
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
			if why := (gate.Authors{Seats: []record.Seat{author}}).Bars(e.rules, r.Name, r.Vendor); why != "" {
				barred = append(barred, why)
			}
		}
		if len(runnable)-len(barred) < e.rules.Review.Approvals {
			e.problem("reviewers", "install another vendor's CLI, or set a reviewer's vendor in the user configuration",
				"no second vendor for changes by %s, which review.other_vendor: require then holds: %s", author.Agent, strings.Join(barred, ", "))
		}
	}
}

// authors returns the agents that may write here: the caller, and each installed CLI.
func (e *exam) authors() (seats []record.Seat) {
	if e.caller.Kind == record.SeatAgent {
		seats = append(seats, e.caller)
	}
	for _, cli := range reviewer.Resolve(config.Config{}, []string{"auto"}) {
		if !slices.ContainsFunc(seats, func(s record.Seat) bool { return s.Agent == cli.Name }) {
			seats = append(seats, record.Seat{Kind: record.SeatAgent, Agent: cli.Name, Vendor: cli.Vendor})
		}
	}
	if len(seats) == 0 {
		seats = append(seats, record.Seat{Kind: record.SeatAgent, Agent: "any agent"})
	}
	return seats
}
