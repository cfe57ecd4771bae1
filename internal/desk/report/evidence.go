package report

import (
	"context"
	"errors"
	"time"

	"seconder/internal/core/record"
)

// Evidence is the whole record of a change. It can be read without the repository or the ledger.
type Evidence struct {
	Shown
	WrittenAt time.Time `json:"written_at"`
	// Versions are all candidates of the change's threads, and Runs all that reviewers were asked, oldest first.
	Versions []Version `json:"versions"`
	Runs     []Run     `json:"runs"`
}

// Version is one submitted state of the work.
type Version struct {
	Candidate string    `json:"candidate"`
	At        time.Time `json:"at"`
	By        string    `json:"by"`
	Base      string    `json:"base"`
	Head      string    `json:"head"`
	PatchID   string    `json:"patch_id"`
	Message   string    `json:"message"`
	Patch     string    `json:"patch"`
}

// Run is one question to a reviewer with its answer, both word for word.
type Run struct {
	Review    string         `json:"review"`
	At        time.Time      `json:"at"`
	Candidate string         `json:"candidate"`
	Reviewer  string         `json:"reviewer"`
	Outcome   record.Outcome `json:"outcome"`
	Prompt    string         `json:"prompt"`
	Reply     string         `json:"reply"`
}

// Evidence collects the record of a stored candidate.
func (r Reader) Evidence(ctx context.Context, c *record.Candidate) (Evidence, error) {
	shown, err := r.Show(ctx, c)
	if err != nil {
		return Evidence{}, err
	}
	e := Evidence{Shown: shown, WrittenAt: time.Now().UTC().Truncate(time.Second)}
	e.Versions, e.Runs, err = r.words(ctx, shown.records)
	return e, err
}

// words reads the patches, prompts and replies that the records name. It returns all that it could
// read, beside the errors for the rest.
func (r Reader) words(ctx context.Context, records record.Set) ([]Version, []Run, error) {
	var unread error
	text := func(digest record.Digest) string {
		text, err := r.Ledger.Text(ctx, digest)
		unread = errors.Join(unread, err)
		return text
	}
	versions := []Version{}
	for _, c := range record.All[*record.Candidate](records) {
		versions = append(versions, Version{
			Candidate: c.ID, At: c.At, By: c.By.String(), Base: c.Base, Head: c.Head,
			PatchID: c.PatchID, Message: c.Message, Patch: text(c.Patch),
		})
	}
	runs := []Run{}
	for _, run := range record.All[*record.Review](records) {
		if run.Prompt == "" {
			continue
		}
		runs = append(runs, Run{
			Review: run.ID, At: run.At, Candidate: run.Candidate, Reviewer: run.Reviewer, Outcome: run.Outcome,
			Prompt: text(run.Prompt), Reply: text(run.Reply),
		})
	}
	return versions, runs, unread
}
