package report

import (
	"context"
	"errors"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// Dossier is all that a person needs in order to decide on a candidate.
type Dossier struct {
	Shown
	Of *record.Candidate
	// Proposal is the candidate's proposal, with the tips as they stand now.
	Proposal record.Proposal
	// Seen is the ledger's revision from before anything here was read.
	Seen int64
	// Versions are the candidates of its threads, oldest first.
	Versions []*record.Candidate
	// Transient is what the commits add and later remove.
	Transient   []patch.File
	Running     bool
	FailedPages []FailedPage
}

// Dossier collects the dossier of a stored candidate.
func (r Reader) Dossier(ctx context.Context, c *record.Candidate) (Dossier, error) {
	var d Dossier
	var err error
	if d.Seen, err = r.Revision(ctx); err != nil {
		return d, err
	}
	if d.Proposal, err = r.Current(ctx, c); err != nil {
		return d, err
	}
	if d.Shown, err = r.Show(ctx, c); err != nil {
		return d, err
	}
	d.Of = c
	d.Versions = record.All[*record.Candidate](d.records)
	d.Running = len(gate.Running(d.records, time.Now())) > 0
	whole := &record.Candidate{Span: c.Whole(), Proposal: c.Proposal, Forgotten: c.Forgotten}
	if d.Transient, err = r.transient(ctx, whole); err != nil {
		return d, err
	}
	d.FailedPages, err = r.failedPages(ctx, c.Thread)
	return d, err
}

// Version returns one of the versions, or nil.
func (d Dossier) Version(id string) *record.Candidate {
	if i := slices.IndexFunc(d.Versions, func(c *record.Candidate) bool { return c.ID == id }); i >= 0 {
		return d.Versions[i]
	}
	return nil
}

// LastJudged returns the latest earlier version that was given one of the outcomes, or nil.
func (d Dossier) LastJudged(outcomes ...record.Outcome) *record.Candidate {
	for _, r := range slices.Backward(d.Reviews) {
		c := d.Version(r.Candidate)
		if c != nil && c.Forgotten == nil && c.Seq < d.Of.Seq && slices.Contains(outcomes, r.Outcome) {
			return c
		}
	}
	return nil
}

// News is the sequence number of the latest record that could change a person's mind.
func (d Dossier) News() (seq int64) {
	for _, r := range d.records {
		if record.IsNews(r) {
			seq = max(seq, r.Header().Seq)
		}
	}
	return seq
}

// Run returns one review of a candidate's thread with its prompt and its reply, or nil.
func (r Reader) Run(
	ctx context.Context, c *record.Candidate, review string,
) (run *record.Review, prompt, reply Stored, err error) {
	records, err := r.thread(ctx, c.Thread)
	if err != nil {
		return nil, prompt, reply, err
	}
	for _, run := range record.All[*record.Review](records) {
		if run.ID == review {
			prompt.Text, prompt.Failure = r.Ledger.Text(ctx, run.Prompt)
			reply.Text, reply.Failure = r.Ledger.Text(ctx, run.Reply)
			return run, prompt, reply, nil
		}
	}
	return nil, prompt, reply, nil
}

// Stored is a text from the ledger, or why it cannot be read.
type Stored struct {
	Text    string
	Failure error
}

// Since returns what the author changed between two versions. Where the earlier one does not replay
// on the later one's base, mixed is set: the files then show the target's own edits too.
func (r Reader) Since(ctx context.Context, earlier, later *record.Candidate) (files []patch.File, mixed bool, err error) {
	if earlier.Forgotten != nil || later.Forgotten != nil {
		return nil, false, errors.New("one of the two versions was forgotten, so they cannot be compared; read the other by itself")
	}
	was, now := earlier.Whole(), later.Whole()
	from := was.Tree
	if was.BaseTree != now.BaseTree {
		replayed, err := r.Store.Replay(ctx, was.BaseTree, was.Tree, now.BaseTree)
		if err != nil {
			return nil, false, err
		}
		mixed = replayed == ""
		if !mixed {
			from = replayed
		}
	}
	text, err := r.Store.Patch(ctx, from, now.Tree)
	if err != nil {
		return nil, false, err
	}
	files, err = patch.Split(text)
	if err != nil {
		return nil, mixed, err
	}
	touched := map[string]bool{}
	for _, path := range slices.Concat(was.Touched(), now.Touched()) {
		touched[path] = true
	}
	return slices.DeleteFunc(files, func(f patch.File) bool { return mixed && !touched[f.Path] }), mixed, nil
}
