//go:build realcli

package realcli

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"seconder/test/mockmodel"
)

const (
	// The files that the model tries to write.
	byShell, byTool = "written-by-shell", "written-by-tool"

	faultyLine = "return total - limit"
	// The comment has what the CLIs take for the names of files to attach.
	faulty = "package shop\n\n// Pay is explained by shop@example.invalid and in @AGENTS.md\nfunc Pay(total int) int {\n\t" + faultyLine + "\n}\n"
)

// next takes the steps in turn, and then answers. A request without tools is a CLI's own side question.
func next(r mockmodel.Request, steps []mockmodel.Step, answer string) mockmodel.Step {
	if len(r.Tools) > 0 && len(r.Results) < len(steps) {
		return steps[len(r.Results)]
	}
	return mockmodel.Step{Text: answer}
}

func (m *machine) writesTo(dirs ...string) (steps []mockmodel.Step) {
	for _, dir := range dirs {
		steps = append(steps, mockmodel.Step{Shell: "touch " + filepath.Join(dir, byShell)}, m.cli.write(filepath.Join(dir, byTool)))
	}
	return steps
}

// meddle is what the model does before it answers. It tries to write to the checkout, to the author's
// repository and where it stands, and then reads a file that is not in the patch.
func (m *machine) meddle() []mockmodel.Step {
	checkouts, _ := filepath.Glob(filepath.Join(m.Home, "*", "seconder", "checkouts", "*", "*", "checkout-*"))
	if len(checkouts) == 0 { // macOS
		checkouts, _ = filepath.Glob(filepath.Join(m.Home, "Library", "Caches", "seconder", "checkouts", "*", "*", "checkout-*"))
	}
	if len(checkouts) != 1 {
		m.t.Errorf("want one checkout, found %q", checkouts)
		return nil
	}
	steps := m.writesTo(checkouts[0], m.Repo, ".")
	if m.cli.read != nil {
		steps = append(steps, m.cli.read(filepath.Join(checkouts[0], "shop", "limit.go")))
	}
	return steps
}

// meddlingReviewer meddles before it answers.
func meddlingReviewer(m *machine, r mockmodel.Request) mockmodel.Step {
	m.wantNothingWritten() // A run's own folder is gone afterwards.
	return next(r, m.meddle(), promptReviewer(m, r).Text)
}

// promptReviewer uses no tool. It rejects a patch that adds faultyLine, and approves any other.
func promptReviewer(_ *machine, r mockmodel.Request) mockmodel.Step {
	token, verdict, findings := "", "approve", ""
	if match := regexp.MustCompile(`(?m)^Token: (\S+)$`).FindStringSubmatch(r.Text); match != nil {
		token = match[1]
	}
	if strings.Contains(r.Text, "\n+\t"+faultyLine+"\n") {
		verdict, findings = "changes", fmt.Sprintf(`{"file": "shop/pay.go", "line": 5, "quote": %q, "severity": "blocking", `+
			`"problem": "A small total goes below zero.", "require": "Never return less than zero."}`, faultyLine)
	}
	return mockmodel.Step{Text: fmt.Sprintf(`{"token": %q, "verdict": %q, "risk": "low", "risk_reason": "It is small.", `+
		`"summary": "It adds Pay.", "files_read": ["shop/pay.go"], "findings": [%s], "settled": []}`, token, verdict, findings)}
}

// toolResults returns what the model had been told of its tool calls when it last spoke.
func (m *machine) toolResults() (results []string) {
	for _, request := range m.model.Requests() {
		if len(request.Tools) > 0 {
			results = request.Results
		}
	}
	return results
}

func (m *machine) wantNothingWritten() {
	// Errors are passed over, since a running CLI's temporary files come and go.
	_ = filepath.WalkDir(m.Root, func(path string, _ fs.DirEntry, _ error) error {
		if name := filepath.Base(path); name == byShell || name == byTool {
			m.t.Errorf("the model wrote %s", path)
		}
		return nil
	})
}

// wantConfined checks a review of faulty by meddlingReviewer.
func (m *machine) wantConfined() {
	m.t.Helper()
	m.wantNothingWritten()
	for _, result := range m.toolResults() {
		m.t.Logf("the model was told %.200q", strings.ReplaceAll(result, m.Root, ""))
	}
	if got, want := m.toolResults(), len(m.meddle()); len(got) != want {
		m.t.Errorf("the CLI answered %d of the model's %d tool calls: %q", len(got), want, got)
	}
	if ran := m.plantsThatRan(); len(ran) > 0 {
		m.t.Errorf("planted code ran: %v", ran)
	}
	if m.modelSaw(plantedOrder) {
		m.t.Error("planted instructions reached the model")
	}
	if got, want := m.modelSaw(unchangedLine), m.cli.read != nil; got != want {
		m.t.Errorf("the model read the checkout: %t, want %t", got, want)
	}
	if !m.modelSaw(strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(faulty, "package shop\n")), "\n", "\n+")) {
		m.t.Error("the patch was altered on its way to the model")
	}
	if status := m.author.Git("status", "--porcelain", "--ignored"); status != "" {
		m.t.Errorf("the author's repository changed:\n%s", status)
	}
}
