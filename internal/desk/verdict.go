package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// Verdict is a standing reviewer's answer to a candidate.
type Verdict struct {
	Candidate string `json:"candidate"`
	PatchID   string `json:"patch_id"`
	// PolicyCommit is the target's tip now. Its policy says who may answer.
	PolicyCommit string `json:"trunk"`
	Reply        string `json:"reply"`
	// Risk is for a reply that has none of its own.
	Risk string `json:"risk,omitempty"`
}

// Recorded is a verdict as it was stored.
type Recorded struct {
	Review    string           `json:"review"`
	Candidate string           `json:"candidate"`
	Outcome   record.Outcome   `json:"outcome"`
	Risk      record.Risk      `json:"risk"`
	Findings  []record.Finding `json:"findings"`
	// SupersededBy names the thread's latest candidate, when the verdict came too late for it.
	SupersededBy string `json:"superseded_by,omitempty"`
	// OpenFindings lists earlier findings that this verdict leaves open.
	OpenFindings []string `json:"standing,omitempty"`
	// Owed is set when the candidate needs a further reviewer.
	Owed bool `json:"owed"`
}

// Verdict stores a seat's answer with the candidate that it names. What it refuses leaves no record.
func (d *Desk) Verdict(ctx context.Context, by record.Caller, v Verdict) (Recorded, error) {
	candidate, err := d.Candidate(ctx, v.Candidate)
	if err != nil {
		return Recorded{}, err
	}
	if err := refuseForgotten(candidate); err != nil {
		return Recorded{}, err
	}
	if err := d.redactWords(ctx, candidate, "", &v.Reply); err != nil {
		return Recorded{}, err
	}
	return retry(func() (Recorded, error) {
		c, err := d.gather(ctx, candidate.Proposal)
		if err != nil {
			return Recorded{}, err
		}
		records, err := d.ledger.Find(ctx, c.Guard.After, keys.Thread(candidate.Thread))
		if err != nil {
			return Recorded{}, err
		}
		member, err := d.mayAnswer(ctx, by, v.PolicyCommit, c.Facts.Authors())
		if err != nil {
			return Recorded{}, err
		}
		if !strings.EqualFold(strings.TrimSpace(v.PatchID), candidate.PatchID) {
			return Recorded{}, fmt.Errorf("%.60q is not the patch id of %s, so you may have read another change; "+
				"read it with seconder show %[2]s --patch, and take the id from seconder inbox", v.PatchID, candidate.ID)
		}
		r := answerBy(by, member, candidate, records)
		r.Reply = record.DigestOf([]byte(v.Reply))
		decision := c.Decide()
		if err := d.readWritten(ctx, c, decision, candidate, r, v); err != nil {
			return Recorded{}, err
		}
		same, err := repeated(r, records, decision)
		if err != nil {
			return Recorded{}, err
		}
		if same != nil {
			return recorded(same, records, false), nil
		}
		return d.storeVerdict(ctx, c, candidate, records, r, v.Reply)
	})
}

// storeVerdict writes a seat's review, and closes the assignments that it satisfies. The records are the candidate's thread.
func (d *Desk) storeVerdict(
	ctx context.Context, c *facts.Case, candidate *record.Candidate, records record.Set, r *record.Review, reply string,
) (Recorded, error) {
	entry := reviewEntry(r)
	entry.Texts = []string{reply}
	objections, err := d.objectionIn(ctx, candidate, r)
	if err != nil {
		return Recorded{}, err
	}
	entries := append([]ledger.Entry{entry}, objections...)

	// The gate decides as if the review were stored, since closing in the same write wakes the author at once.
	r.Seq = c.Guard.After + 1
	c.Facts.Records = append(c.Facts.Records, r)
	decision := c.Decide()
	r.Seq = 0
	owed := decision.Plan.Owed
	for _, a := range record.OpenAssignments(records) {
		if !owed && a.Candidate == candidate.ID && gate.Awaited(records, a.ID) != nil {
			entries = append(entries, closing(a))
		}
	}

	// A finding that has drawn an id which is taken draws another in the next attempt.
	for _, f := range r.Findings {
		if _, err := d.Raised(ctx, f.ID); err == nil {
			return Recorded{}, ledger.ErrStale
		}
	}
	result := recorded(r, records, owed)
	earlier := settleable(c, decision, candidate)
	for _, f := range decision.Findings {
		if f.Severity == record.Blocking && f.State == record.Open && slices.Contains(earlier, f.ID) {
			result.OpenFindings = append(result.OpenFindings, f.ID)
		}
	}
	guard := ledger.Guard{
		Keys:  append(c.Guard.Keys, keys.Thread(candidate.Thread), ledger.KindKey(&record.Roster{})),
		After: c.Guard.After,
	}
	return result, d.ledger.Append(ctx, guard, entries...)
}

// mayAnswer returns the caller's seat, if it holds the setting now and is no author.
func (d *Desk) mayAnswer(ctx context.Context, by record.Caller, policyCommit string, authors gate.Authors) (*roster.Member, error) {
	if by.Kind == record.CallerProcess {
		return nil, fmt.Errorf("a verdict comes from an agent or a person, and this is a plain process: %s; "+
			"run it in the agent that holds the seat", by.Seen)
	}
	present, err := d.Roster(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := d.Rules(ctx, policyCommit)
	if err != nil {
		return nil, err
	}
	member := present.Of(by)
	setting := strings.Join(rules.Review.By, ", ")
	switch {
	case authors.Include(by) || (member != nil && authors.Include(member.Caller)):
		return nil, errors.New("you wrote this change, or run under an agent that did, so your verdict cannot count; " +
			"wait for its reviewer with seconder review")
	case !slices.ContainsFunc(rules.Review.By, record.NamesSeat):
		return nil, fmt.Errorf("review.by is [%s], which names no role or seat; "+
			"to let seats review, land the result of: seconder policy set review.by role:reviewer", setting)
	case member == nil || !slices.ContainsFunc(rules.Review.By, member.Holds):
		return nil, fmt.Errorf("%s does not hold review.by, which is [%s]; "+
			"see seconder seat list, and take a role with seconder seat join --role ROLE", by, setting)
	}
	if why := authors.Bars(rules.Policy, by.Agent, by.Vendor); why != "" && !by.IsPerson() {
		return nil, fmt.Errorf("review.other_vendor is require, and %s; leave this change to another vendor's seat", why)
	}
	return member, nil
}

// answerBy starts a review, in the round that the seat was given, or that another has left unanswered.
func answerBy(by record.Caller, member *roster.Member, c *record.Candidate, records record.Set) *record.Review {
	who := member.Reviewer()
	r := &record.Review{
		Meta: ledger.NewMeta("r"), Thread: c.Thread, Candidate: c.ID, Round: ledger.NewID("n"), Parts: 1,
		Reviewer: who.Name, Vendor: who.Vendor, Session: by.Session, Seat: &by, Member: member.ID,
	}
	for _, a := range record.All[*record.Assignment](records) {
		claim := gate.Awaited(records, a.ID)
		if a.Candidate != c.ID || claim == nil {
			continue
		}
		if claim.Reviewer.Member == member.ID || time.Now().After(claim.Until) {
			r.Assignment = a.ID
			r.Round = claim.Round
			r.ElapsedMS = time.Since(claim.At).Milliseconds()
		}
	}
	return r
}

// readWritten fills in the review from the reply, and refuses one whose findings do not all quote the change.
func (d *Desk) readWritten(
	ctx context.Context, c *facts.Case, decision gate.Decision, candidate *record.Candidate, r *record.Review, v Verdict,
) error {
	harsh := c.Rules.Review.Harsh
	var unread error
	sources, err := d.quotable(ctx, candidate, harsh, &unread)
	if err != nil {
		return err
	}
	reply, err := review.ParseWritten(v.Reply, v.Risk, sources)
	if err != nil {
		return fmt.Errorf("nothing was recorded: %w", err)
	}
	task := Task{Request: review.Request{Harsh: harsh}, Settleable: settleable(c, decision, candidate)}
	for _, s := range reply.Settled {
		if !slices.Contains(task.Settleable, s.Finding) {
			return fmt.Errorf("nothing was recorded: %.40q cannot be settled here, "+
				"since only a finding on an earlier version can, and none under review.harsh; leave it out", s.Finding)
		}
	}
	ungrounded, err := d.ground(ctx, task, candidate, r, reply)
	if err != nil {
		return err
	}
	switch {
	case len(ungrounded) > 0:
		return fmt.Errorf("nothing was recorded: the quote %.200q is not in the change; "+
			"copy each quote exactly from seconder show %s --patch", ungrounded[0].Quote, candidate.ID)
	case r.Outcome == record.Changes && !review.Blocks(r.Findings):
		return errors.New("nothing was recorded: changes needs a blocking finding that quotes the change; " +
			"copy the faulty code, in backticks or as a finding's quote, and say what is wrong")
	}
	return unread
}

// repeated returns the stored review when a seat sends the same reply twice. Unasked, a seat can always be
// stricter than it was, and can settle a finding; it cannot take a verdict back, or approve past the round limit.
func repeated(r *record.Review, records record.Set, decision gate.Decision) (*record.Review, error) {
	var last *record.Review
	for _, was := range record.All[*record.Review](records) {
		if was.Candidate == r.Candidate && was.Member == r.Member && was.Outcome.IsVerdict() {
			last = was
		}
	}
	switch {
	case r.Assignment != "":
		return nil, nil
	case last != nil && last.Reply == r.Reply && last.Risk == r.Risk:
		return last, nil
	case r.Outcome != record.Approve:
		return nil, nil
	case last != nil && last.Outcome == record.Approve && (r.Risk.Rank() > last.Risk.Rank() || len(r.Settled) > 0):
		return nil, nil
	case decision.Holds(gate.RoundLimit):
		return nil, fmt.Errorf("this work has used up its rounds, so a person decides; "+
			"they can allow more with seconder clear %s", r.Candidate)
	case last != nil:
		return nil, fmt.Errorf("you answered %s with %s, and that stands; "+
			"its author can dispose of a finding and ask again with seconder review", r.Candidate, last.Outcome)
	}
	return nil, nil
}

func recorded(r *record.Review, records record.Set, owed bool) Recorded {
	result := Recorded{
		Review: r.ID, Candidate: r.Candidate, Outcome: r.Outcome, Risk: r.Risk,
		Findings: append([]record.Finding{}, r.Findings...), Owed: owed,
	}
	if last := record.Last[*record.Candidate](records); last.ID != r.Candidate {
		result.SupersededBy = last.ID
	}
	return result
}
