package fill

import (
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"time"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// standIn is every stored patch, prompt and reply.
const standIn = "diff --git a/stand-in b/stand-in\nThis text stands in for a patch, a prompt or a reply.\n"

// recorder turns rounds into the records that the desk would have made, with the same keys.
type recorder struct {
	commits, trees []string
	ids            uint32
	past           Past
}

func (w *recorder) entries(rounds []round) iter.Seq[ledger.Entry] {
	return func(yield func(ledger.Entry) bool) {
		for i, r := range rounds {
			for _, e := range w.record(r, i+1 == len(rounds) || rounds[i+1].thread != r.thread) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (w *recorder) meta(prefix string, at time.Time) record.Meta {
	w.ids++
	return record.Meta{ID: fmt.Sprintf("%s%08x", prefix, w.ids), At: at.UTC().Truncate(time.Millisecond)}
}

func (r round) sketch(byPath bool) record.Sketch {
	var hashes facts.Lines
	for i, f := range r.files {
		var salt string
		if byPath {
			salt = string(f.Path)
		}
		for _, line := range r.changed[i] {
			hashes = append(hashes, crc32.ChecksumIEEE([]byte(salt+line[:1]+patch.Squeeze(line[1:]))))
		}
	}
	slices.Sort(hashes)
	return hashes.Sketch()
}

func (w *recorder) record(r round, last bool) []ledger.Entry {
	thread, text := fmt.Sprintf("w%016x", r.thread), record.DigestOf([]byte(standIn))
	by := record.Caller{Kind: record.CallerAgent, User: "dev", Agent: "claude", Vendor: "anthropic", Session: fmt.Sprintf("past-%03d", r.thread%200)}
	span := record.Span{Base: w.commits[r.base-1], Head: w.commits[r.head-1], BaseTree: w.trees[r.base-1], Tree: w.trees[r.head-1], Files: r.files}
	p := record.Proposal{Target: "refs/heads/main", Tip: span.Base, PolicyCommit: span.Base, Head: span.Head, Branch: "refs/heads/" + branchOf(r.thread)}
	note := &record.Commit{Meta: w.meta("m", r.at), Commit: span.Head, Sketch: r.sketch(true), By: by}
	c := &record.Candidate{Meta: w.meta("c", r.at), Thread: thread, Proposal: p, Span: span, Message: r.message, PatchID: span.Tree,
		Patch: text, Sketch: r.sketch(false), By: by, Authors: []record.Caller{by}}
	entries := []ledger.Entry{{Record: note, Keys: keys.OfCommit(note)}, {Record: c, Keys: keys.OfCandidate(c)}}
	add := func(rec record.Record, under ...ledger.Key) {
		entries = append(entries, ledger.Entry{Record: rec, Keys: append(under, keys.Thread(thread))})
	}
	a := &record.Assignment{Meta: w.meta("a", r.at), Thread: thread, Candidate: c.ID, Proposal: p, By: []string{"auto"}}
	add(a)
	outcomes, at := []record.Outcome{r.outcome}, r.at
	if r.failed {
		outcomes = []record.Outcome{record.Timeout, r.outcome}
	}
	for i, outcome := range outcomes {
		reviewer := []record.Reviewer{{Name: "codex", Vendor: "openai"}, {Name: "gemini", Vendor: "google"}}[(r.thread+i)%2]
		claim := &record.Claim{Meta: w.meta("k", at), Thread: thread, Assignment: a.ID, Reviewer: reviewer, Round: w.meta("n", at).ID, Parts: 1}
		add(claim)
		took := int64(20_000 + r.head*7919%70_000)
		at = at.Add(time.Duration(took) * time.Millisecond)
		review := &record.Review{Meta: w.meta("r", at), Thread: thread, Candidate: c.ID, Assignment: a.ID, Round: claim.Round, Parts: 1,
			Reviewer: reviewer.Name, Vendor: reviewer.Vendor, Outcome: outcome, Prompt: text, Reply: text, ElapsedMS: took}
		add(review, append(w.answer(review, r), ledger.Key("run "+review.Round))...)
		w.past.Reviews++
	}
	add(&record.Close{Meta: w.meta("z", at), Thread: thread, Assignment: a.ID})
	if r.waived {
		add(&record.Exception{Meta: w.meta("x", at), Kind: record.Waiver, By: record.Caller{Kind: record.CallerPerson, User: "dev"},
			Reason: "The release cannot wait.", Candidate: c.ID, Threads: []string{thread}})
	}
	if last && r.open {
		w.past.Open = append(w.past.Open, c.ID)
	} else if last {
		// The desk notes a landing only when a later change is related to it.
		if w.past.Landed++; r.noted {
			add(&record.Landed{Meta: w.meta("l", at), Thread: thread, Candidate: c.ID})
		}
	}
	return entries
}

// answer fills in what the reviewer said, and returns the keys of its findings.
func (w *recorder) answer(review *record.Review, r round) []ledger.Key {
	if !review.Outcome.IsVerdict() {
		review.Cause = "no answer in time"
		return nil
	}
	review.Risk, review.RiskReason, review.Summary = r.risk, "It changes how a total is worked out.", "It does what its message says, and the callers agree."
	review.Usage = record.Usage{InputTokens: review.ElapsedMS / 3, OutputTokens: review.ElapsedMS / 90, CostUSD: float64(review.ElapsedMS) / 1e6}
	if review.Outcome != record.Changes {
		return nil
	}
	f := record.Finding{ID: w.meta("f", r.at).ID, File: string(r.files[0].Path), Line: 1, Quote: r.changed[0][1][1:],
		Problem: "The rate is fixed, so an order in another currency is charged wrongly.", Require: "Use the order's rate.", Severity: record.Blocking, Place: record.InAdded}
	review.Findings = []record.Finding{f}
	return []ledger.Key{ledger.Key("finding " + f.ID)}
}
