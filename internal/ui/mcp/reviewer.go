package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// changeOf describes a candidate as it was stored, whatever the checkout holds now.
func (c call) changeOf(stored *record.Candidate) gate.Change {
	return gate.Change{Checkout: c.root, Target: stored.Proposal.Target, Base: stored.Base, Head: stored.Head,
		PatchID: stored.PatchID, Files: record.Paths(stored.Files)}
}

type candidateInput struct {
	checkoutArg
	Candidate string `json:"candidate" jsonschema:"The id from review_inbox."`
	Page      int    `json:"page,omitempty" jsonschema:"The page of the brief, from 1."`
}

// packet is what a reviewer is handed beside the brief, which has the same in full.
type packet struct {
	Change   gate.Change            `json:"change"`
	Message  string                 `json:"message,omitempty" jsonschema:"The commit message. Like summary and evidence, it is the author's claim."`
	Summary  string                 `json:"summary,omitempty"`
	Evidence string                 `json:"evidence,omitempty"`
	Findings []record.FindingStatus `json:"findings,omitempty" jsonschema:"Those of earlier rounds."`
	Harsh    bool                   `json:"harsh,omitempty" jsonschema:"Every finding blocks."`
}

func (p *packet) fill(from *report.Packet) {
	p.Message = from.Message
	p.Summary = from.Summary
	p.Evidence = from.Evidence
	p.Findings = from.Findings
	p.Harsh = from.Harsh
}

func shortPacket(p packet, l limit) packet {
	p.Change, p.Findings = l.change(p.Change), l.findings(p.Findings)
	l.cut(&p.Message, &p.Summary, &p.Evidence)
	return p
}

type briefing struct {
	Candidate string `json:"candidate"`
	packet
	Brief string `json:"brief" jsonschema:"One page. The pages join up to the whole brief, with nothing left out."`
	Page  int    `json:"page"`
	Pages int    `json:"pages"`
	advice
}

func candidate(ctx context.Context, c call, in candidateInput) (briefing, error) {
	w, err := c.open(ctx, desk.Read)
	if err != nil {
		return briefing{}, err
	}
	defer w.Close()
	stored, err := ops.Candidate.Call(ctx, w, ops.ID{ID: in.Candidate})
	if err != nil {
		return briefing{}, err
	}
	brief, err := ops.Brief.Call(ctx, w, ops.ID{ID: stored.ID})
	if err != nil {
		return briefing{}, err
	}
	pages := paginate(brief, pageBudget)
	if in.Page < 0 || in.Page > len(pages) {
		return briefing{}, fmt.Errorf("the brief of %s has no page %d; give a page from 1 to %d", stored.ID, in.Page, len(pages))
	}
	out := briefing{Candidate: stored.ID, packet: packet{Change: c.changeOf(stored)}, Page: max(in.Page, 1), Pages: len(pages)}
	if out.Page == 1 {
		handed, err := ops.Packet.Call(ctx, w, ops.ID{ID: stored.ID})
		if err != nil {
			return briefing{}, err
		}
		out.fill(handed.Packet)
	}
	out.packet, out.Shortened = fit(out.packet, resultBudget-pageBudget, shortPacket)
	out.Brief = pages[out.Page-1]
	out.Next = "That is the last page. Answer with review_verdict, and give it change.patch_id."
	if out.Page < out.Pages {
		out.Next = fmt.Sprintf("Give no verdict yet. Call review_candidate with page %d of %d.", out.Page+1, out.Pages)
	}
	return out, nil
}

type finding struct {
	File     string          `json:"file" jsonschema:"The path from the repository's root, or empty for the commit message."`
	Line     int             `json:"line,omitempty" jsonschema:"The line's number in the new file, or in the old one for a removed line."`
	Quote    string          `json:"quote" jsonschema:"One unbroken piece of the faulty text, copied exactly, without the patch's + and - marks."`
	Problem  string          `json:"problem" jsonschema:"What goes wrong, and when."`
	Require  string          `json:"require,omitempty" jsonschema:"What must be true for you to approve."`
	Severity record.Severity `json:"severity,omitempty" jsonschema:"A note holds nothing up. The default is blocking."`
}

// reply is the object that the brief asks for.
type reply struct {
	Verdict    record.Outcome      `json:"verdict" jsonschema:"approve: sound, and fixes the root cause. changes: the author must mend something. bandage: works, but treats a symptom. unsure: you cannot tell. The last two go to a person."`
	Risk       record.Risk         `json:"risk" jsonschema:"What could happen if the change were wrong in a way that you missed, by the brief's rubric."`
	RiskReason string              `json:"risk_reason,omitempty" jsonschema:"One line on what is at stake."`
	Summary    string              `json:"summary,omitempty" jsonschema:"What the change does, and why your verdict follows."`
	Findings   []finding           `json:"findings,omitempty" jsonschema:"Each fault once, the gravest first. A blocking one turns approve into changes."`
	Settled    []record.Settlement `json:"settled,omitempty" jsonschema:"Earlier findings that are fixed although their quote remains: each one's id, and where and how."`
}

type verdictInput struct {
	checkoutArg
	Candidate string `json:"candidate" jsonschema:"The id of the candidate that you read."`
	PatchID   string `json:"patch_id" jsonschema:"Its change.patch_id, from review_candidate."`
	reply
}

type answered struct {
	desk.Recorded
	Change gate.Change `json:"change"`
	advice
}

func verdict(ctx context.Context, c call, in verdictInput) (answered, error) {
	text, err := json.Marshal(in.reply)
	if err != nil {
		return answered{}, err
	}
	w, err := c.writer(ctx)
	if err != nil {
		return answered{}, err
	}
	defer w.Close()
	stored, err := ops.Candidate.Call(ctx, w, ops.ID{ID: in.Candidate})
	if err != nil {
		return answered{}, err
	}
	recorded, err := w.Verdict(ctx, desk.Verdict{Candidate: stored.ID, PatchID: in.PatchID, Reply: string(text)})
	if err != nil {
		return answered{}, err
	}
	out := answered{Recorded: recorded, Change: c.changeOf(stored)}
	out.Next = "The verdict is recorded and reaches the author. Call review_inbox with wait_seconds 40 for the next review."
	out, shortened := fit(out, resultBudget, shortAnswered)
	out.Shortened = shortened
	return out, nil
}

func shortAnswered(a answered, l limit) answered {
	a.Change, a.Findings = l.change(a.Change), earliest(a.Findings, l.items)
	for i := range a.Findings {
		f := &a.Findings[i]
		l.cut(&f.File, &f.Quote, &f.Problem, &f.Require)
	}
	return a
}
