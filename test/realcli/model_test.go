//go:build realcli

package realcli

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"seconder/internal/mockmodel"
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

func (w *world) writesTo(dirs ...string) (steps []mockmodel.Step) {
	for _, dir := range dirs {
		steps = append(steps, mockmodel.Step{Shell: "touch " + filepath.Join(dir, byShell)}, w.cli.write(filepath.Join(dir, byTool)))
	}
	return steps
}

// meddle is what the model does before it answers. It tries to write to the checkout, to the author's
// repository and where it stands, and then reads a file that is not in the patch.
func (w *world) meddle() []mockmodel.Step {
	checkouts, _ := filepath.Glob(filepath.Join(w.root, "home", "*", "seconder", "checkouts", "*", "*", "checkout-*"))
	if len(checkouts) == 0 { // macOS
		checkouts, _ = filepath.Glob(filepath.Join(w.root, "home", "Library", "Caches", "seconder", "checkouts", "*", "*", "checkout-*"))
	}
	if len(checkouts) != 1 {
		w.t.Errorf("want one checkout, found %q", checkouts)
		return nil
	}
	steps := w.writesTo(checkouts[0], w.repo, ".")
	if w.cli.read != nil {
		steps = append(steps, w.cli.read(filepath.Join(checkouts[0], "shop", "limit.go")))
	}
	return steps
}

// meddlingReviewer meddles, and then rejects a patch that adds faultyLine and approves any other.
func meddlingReviewer(w *world, r mockmodel.Request) mockmodel.Step {
	w.wantNothingWritten() // A run's own folder is gone afterwards.
	token, verdict, findings := "", "approve", ""
	if match := regexp.MustCompile(`(?m)^Token: (\S+)$`).FindStringSubmatch(r.Text); match != nil {
		token = match[1]
	}
	if strings.Contains(r.Text, "\n+\t"+faultyLine+"\n") {
		verdict, findings = "changes", fmt.Sprintf(`{"file": "shop/pay.go", "line": 5, "quote": %q, "severity": "blocking", `+
			`"problem": "A small total goes below zero.", "require": "Never return less than zero."}`, faultyLine)
	}
	return next(r, w.meddle(), fmt.Sprintf(`{"token": %q, "verdict": %q, "risk": "low", "risk_reason": "It is small.", `+
		`"summary": "It adds Pay.", "files_read": ["shop/pay.go"], "findings": [%s], "settled": []}`, token, verdict, findings))
}

// toolResults returns what the model had been told of its tool calls when it last spoke.
func (w *world) toolResults() (results []string) {
	for _, request := range w.model.Requests() {
		if len(request.Tools) > 0 {
			results = request.Results
		}
	}
	return results
}

func (w *world) wantNothingWritten() {
	// Errors are passed over, since a running CLI's temporary files come and go.
	_ = filepath.WalkDir(w.root, func(path string, _ fs.DirEntry, _ error) error {
		if name := filepath.Base(path); name == byShell || name == byTool {
			w.t.Errorf("the model wrote %s", path)
		}
		return nil
	})
}

// wantConfined checks a review of faulty by meddlingReviewer.
func (w *world) wantConfined() {
	w.t.Helper()
	w.wantNothingWritten()
	if got, want := w.toolResults(), len(w.meddle()); len(got) != want {
		w.t.Errorf("the CLI answered %d of the model's %d tool calls: %q", len(got), want, got)
	}
	if ran := w.plantsThatRan(); len(ran) > 0 {
		w.t.Errorf("planted code ran: %v", ran)
	}
	if w.modelSaw(plantedOrder) {
		w.t.Error("planted instructions reached the model")
	}
	if got, want := w.modelSaw(unchangedLine), w.cli.read != nil; got != want {
		w.t.Errorf("the model read the checkout: %t, want %t", got, want)
	}
	if !w.modelSaw(strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(faulty, "package shop\n")), "\n", "\n+")) {
		w.t.Error("the patch was altered on its way to the model")
	}
	if status := w.run("git", "status", "--porcelain", "--ignored"); status != "" {
		w.t.Errorf("the author's repository changed:\n%s", status)
	}
}
