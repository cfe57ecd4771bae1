package demo

import "seconder/internal/core/gate"

const (
	bill = "package shop\n\n// Share is what each guest pays, in cents.\nfunc Share(total, guests int) int {\n"

	unguarded = "return total / guests"
	buggy     = bill + "\t" + unguarded + "\n}\n"
	fixed     = bill + "\treturn total / max(guests, 1)\n}\n"

	migration = "ALTER TABLE orders DROP COLUMN tip;\n"
)

// scene is a step that is yet to be played.
type scene struct {
	title string
	play  func(*stage) gate.Decision
}

func story() []scene {
	return []scene{
		{"A push with a bug in it is refused, with a finding.", pushBug},
		{"The author fixes it, and the fix is approved.", fixBug},
		{"Meanwhile main has moved. The approval survives a rebase.", rebase},
		{"A risky change is approved, and still waits for a person.", pushRisk},
	}
}

// open publishes main from a clone that has no gate, and gates another.
func (s *stage) open() {
	s.do("", "git", "init", "--bare", "--initial-branch=main", remote)
	s.do("", "git", "init", "--initial-branch=main", teammate)
	s.do(teammate, "git", "remote", "add", "origin", "../"+remote)
	s.upstream("# Shop\n", "Open the shop")
	s.do("", "git", "clone", remote, author)
	s.do(author, "git", "remote", "set-url", "origin", "../"+remote)
	s.do(author, "seconder", "init")
}

func (s *stage) upstream(readme, message string) {
	s.write(teammate, "README.md", readme)
	s.do(teammate, "git", "commit", "-m", message)
	s.do(teammate, "git", "push", "origin", "main")
}

func pushBug(s *stage) gate.Decision {
	s.write(author, "bill.go", buggy)
	s.show(succeeds, "git", "commit", "-qm", "Split the bill")
	d := s.refusedPush(gate.ChangesRequested)
	s.expect(len(d.Findings) == 1 && d.Findings[0].Quote == unguarded, "there is no finding at the bug")
	return d
}

func fixBug(s *stage) gate.Decision {
	s.write(author, "bill.go", fixed)
	s.show(succeeds, "git", "commit", "-qm", "Allow for no guests")
	s.show(succeeds, "seconder", "review")
	d := s.status()
	s.expect(d.State == gate.Approved, "the fix is not approved")
	return d
}

func rebase(s *stage) gate.Decision {
	before := s.status()
	s.upstream("# Shop\n\nOpen on Sundays.\n", "Open on Sundays")
	s.show(succeeds, "git", "pull", "-q", "--rebase")
	d := s.status()
	s.expect(d.Change.Base != before.Change.Base && d.Change.Head != before.Change.Head, "the commits were not rebased")
	s.expect(d.State == gate.Approved && len(d.Reviews) == len(before.Reviews), "the approval did not survive the rebase")
	s.show(succeeds, "git", "push", "-q")
	s.expect(s.tip() == d.Change.Head, "the push did not reach main")
	return d
}

func pushRisk(s *stage) gate.Decision {
	s.write(author, "drop_tips.sql", migration)
	s.show(succeeds, "git", "commit", "-qm", "Drop the tip column")
	d := s.refusedPush(gate.RiskHigh)
	s.expect(d.Needs == gate.NeedsPerson, "the change does not wait for a person")
	return d
}

// refusedPush pushes, and expects the rule to keep main where it was.
func (s *stage) refusedPush(rule gate.Rule) gate.Decision {
	before := s.tip()
	s.show(fails, "git", "push", "-q")
	s.expect(s.tip() == before, "main moved, although the push failed")
	d := s.status()
	s.expect(d.Holds(rule), "the change is not held by "+string(rule))
	return d
}
