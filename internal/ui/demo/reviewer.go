package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"seconder/internal/core/record"
)

// ReviewerCommand is the hidden subcommand of demo that calls Review.
const ReviewerCommand = "reviewer"

// reply is the form in which every launched reviewer answers.
type reply struct {
	Token      string         `json:"token"`
	Verdict    record.Outcome `json:"verdict"`
	Risk       record.Risk    `json:"risk"`
	RiskReason string         `json:"risk_reason"`
	Summary    string         `json:"summary"`
	FilesRead  []string       `json:"files_read"`
	Findings   []finding      `json:"findings,omitempty"`
}

type finding struct {
	File     string          `json:"file"`
	Quote    string          `json:"quote"`
	Problem  string          `json:"problem"`
	Require  string          `json:"require"`
	Severity record.Severity `json:"severity"`
}

// Review is the scripted reviewer: an ordinary command reviewer that knows the demo's
// changes, and approves no other.
func Review(out io.Writer) error {
	path := os.Getenv("SECONDER_PACKET")
	if path == "" {
		return errors.New("this is the demo's scripted reviewer, which the gate launches; run seconder demo")
	}
	var packet struct {
		Token string   `json:"token"`
		Files []string `json:"files"`
		Patch string   `json:"patch"`
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read SECONDER_PACKET: %w", err)
	}
	if err := json.Unmarshal(text, &packet); err != nil {
		return fmt.Errorf("read SECONDER_PACKET: %w", err)
	}
	r := reply{Token: packet.Token, FilesRead: packet.Files, Verdict: record.Approve, Risk: record.Low,
		RiskReason: "It is one small function."}
	switch added(packet.Patch) {
	case buggy:
		r.Verdict, r.Summary = record.Changes, "Share can divide by zero."
		r.Findings = []finding{{File: "bill.go", Quote: unguarded, Severity: record.Blocking,
			Problem: "With no guests this panics.", Require: "Handle guests == 0."}}
	case fixed:
		r.Summary = "The division is now guarded."
	case migration:
		r.Risk, r.RiskReason, r.Summary = record.High, "it deletes production data", "The migration does what it says."
	case retries:
		r.Risk, r.RiskReason = record.Med, "it calls other people's servers"
		r.Verdict, r.Summary = record.Changes, "A dead address is tried for ever."
		r.Findings = []finding{
			{File: "hooks.go", Quote: endless, Severity: record.Blocking,
				Problem: "The loop has no end if the address never answers.", Require: "Give up after a few attempts."},
			{File: "hooks.go", Quote: ignored, Severity: record.Blocking, Problem: "An error from Close is lost.",
				Require: "Return it."}}
	case hours:
		r.RiskReason, r.Summary = "It is only text.", "The hours are clear."
	default:
		return errors.New("the demo's scripted reviewer knows only the demo's changes; configure a real reviewer")
	}
	return json.NewEncoder(out).Encode(r)
}

// added returns the lines that a patch adds.
func added(patch string) string {
	var text strings.Builder
	for line := range strings.Lines(patch) {
		if rest, ok := strings.CutPrefix(line, "+"); ok && !strings.HasPrefix(rest, "++ ") {
			text.WriteString(rest)
		}
	}
	return text.String()
}
