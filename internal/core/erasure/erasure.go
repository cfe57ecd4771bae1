// Package erasure works out what forgetting a candidate changes in a ledger.
//
// The candidate's own records lose all of their words and texts. Later work repeats some of those, as a second round's
// prompt repeats the first round's findings, so there the repeated pieces are erased. What another candidate has in its
// own patch or message belongs to that candidate: it stays, and the candidate is named.
package erasure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// Plan is what to change.
type Plan struct {
	// Changed are records that replace the stored records with their ids. Texts are the new texts that they name.
	Changed record.Set
	Texts   []string
	Sharers []record.Sharer
}

// Ledger is all of a project's records, oldest first, and the way to their texts.
type Ledger struct {
	Records record.Set
	Text    func(record.Digest) (string, error)
	// Transient is what the candidate's commits add and remove again, which its stored patch lacks.
	Transient []patch.File
}

// planner works out the plan for forgetting the candidate with one id.
type planner struct {
	Ledger
	Plan
	id    string
	stamp record.Forgotten
	marks marks
	// owned has the records by the candidate that ownerOf names. Imported history is among them, unwrapped.
	owned map[string]record.Set
	// candidates are the owners, oldest first.
	candidates []*record.Candidate
	// findings are the ids of the findings that were raised on the forgotten candidate, and thread is its thread.
	findings []string
	thread   string
}

// Of plans the erasure of a candidate, and changes the records that it is given.
func Of(l Ledger, candidate string, stamp record.Forgotten) (Plan, error) {
	p := &planner{Ledger: l, id: candidate, stamp: stamp, marks: newMarks(), owned: map[string]record.Set{}}
	originals, err := Unwrapped(l.Records)
	if err != nil {
		return Plan{}, err
	}
	before := make([][]byte, len(originals))
	for i, r := range originals {
		before[i], _ = json.Marshal(r) // It was read as JSON.
		owner := ownerOf(r)
		p.owned[owner] = append(p.owned[owner], r)
	}
	p.candidates = record.All[*record.Candidate](originals)
	if err := p.eraseOwn(); err != nil {
		return Plan{}, err
	}
	if err := p.scrubOthers(); err != nil {
		return Plan{}, err
	}
	for i, r := range originals {
		after, _ := json.Marshal(r) // Only its texts have changed.
		if bytes.Equal(after, before[i]) {
			continue
		}
		if h, imported := l.Records[i].(*record.History); imported {
			h.Body = after
		}
		p.Changed = append(p.Changed, l.Records[i])
	}
	return p.Plan, nil
}

// Unwrapped returns the records with each piece of imported history as the record that it holds.
func Unwrapped(records record.Set) (record.Set, error) {
	originals := slices.Clone(records)
	for i, r := range records {
		h, imported := r.(*record.History)
		if !imported {
			continue
		}
		original, err := h.Original()
		if err != nil {
			return nil, fmt.Errorf("read the imported record %s: %w", h.ID, err)
		}
		originals[i] = original
	}
	return originals, nil
}

// eraseOwn takes the marks from the candidate's own records, and then erases those records.
func (p *planner) eraseOwn() error {
	for _, r := range p.owned[p.id] {
		switch r := r.(type) {
		case *record.Candidate:
			if err := p.eraseCandidate(r); err != nil {
				return err
			}
		case *record.Review:
			r.Prompt, r.Reply = "", ""
			for _, f := range r.Findings {
				p.marks.addFinding(f)
				p.findings = append(p.findings, f.ID)
			}
		}
		fieldsOf(r).erase()
	}
	return nil
}

func (p *planner) eraseCandidate(c *record.Candidate) error {
	p.thread = c.Thread
	if c.Forgotten != nil {
		return nil
	}
	text, err := p.Text(c.Patch)
	if err != nil {
		return err
	}
	// An imported patch may be anything, and must be erased all the same.
	files, _ := patch.Split(text)
	p.marks.addPatch(slices.Concat(files, p.Transient))
	p.marks.addProse(c.Message + "\n" + c.Proposal.Summary + "\n" + c.Proposal.Evidence)
	c.Patch = ""
	c.Forgotten = &record.Forgotten{At: p.stamp.At, By: p.stamp.By, Message: record.DigestOf([]byte(c.Message))}
	return nil
}

// scrubOthers erases what the records of other candidates, and the records that belong to none, repeat.
func (p *planner) scrubOthers() error {
	seen := set{p.id: true}
	related := set{p.thread: true} // These are the threads that continue the forgotten candidate.
	for _, c := range p.candidates {
		if seen[c.ID] {
			continue
		}
		seen[c.ID] = true
		follows, err := p.scrubCandidate(c)
		if err != nil {
			return fmt.Errorf("read %s: %w", c.ID, err)
		}
		related[c.Thread] = related[c.Thread] || follows
	}
	p.scrubUnowned(related)
	return nil
}

// scrubUnowned erases every mark from the acts and defects of the related threads. From any other record that
// belongs to no candidate, it erases only what looks like a key.
func (p *planner) scrubUnowned(related set) {
	all := eraser(p.marks.code(""))
	keys := eraser(p.marks.keys())
	defects := set{}
	for _, d := range record.All[*record.Disposal](p.owned[""]) {
		defects[d.Defect] = defects[d.Defect] || related[d.Thread]
	}
	for _, r := range p.owned[""] {
		about := defects[r.Header().ID]
		switch r := r.(type) {
		case *record.Exception:
			about = slices.ContainsFunc(r.Threads, func(thread string) bool { return related[thread] })
		case *record.Disposal:
			about = related[r.Thread]
		}
		if about {
			fieldsOf(r).scrub(all)
		} else {
			fieldsOf(r).scrub(keys)
		}
	}
}

// scrubCandidate erases what another candidate's records only repeat, and notes what is left. It reports whether that
// candidate continues the forgotten one.
func (p *planner) scrubCandidate(c *record.Candidate) (bool, error) {
	follows := c.Thread == p.thread || c.StandsOn(p.id) || slices.Contains(c.Inherits, p.id)
	texts := map[record.Digest]string{}
	for _, r := range p.owned[c.ID] {
		for _, digest := range record.TextsOf(r) {
			text, err := p.Text(digest)
			if err != nil {
				return false, err
			}
			texts[digest] = text
			isNamed := func(finding string) bool { return strings.Contains(text, finding) }
			follows = follows || slices.ContainsFunc(p.findings, isNamed)
		}
	}
	if follows {
		p.scrubRepeats(c, texts)
	}
	p.noteSharer(c, texts)
	return follows, nil
}

// scrubRepeats erases the marks that a candidate's records have and its own patch and message lack.
// It adds the texts that it makes to texts.
func (p *planner) scrubRepeats(c *record.Candidate, texts map[record.Digest]string) {
	foreign := p.marks.code(texts[c.Patch] + "\n" + c.Message)
	code := eraser(foreign)
	told := eraser(slices.AppendSeq(foreign, maps.Keys(p.marks.said)))
	rewrite := func(digest *record.Digest, marks *strings.Replacer) {
		text := marks.Replace(texts[*digest])
		if text == texts[*digest] {
			return
		}
		*digest = record.DigestOf([]byte(text))
		texts[*digest] = text
		p.Texts = append(p.Texts, text)
	}
	for _, r := range p.owned[c.ID] {
		fieldsOf(r).scrub(code)
		if r, ok := r.(*record.Review); ok {
			rewrite(&r.Prompt, told)
			rewrite(&r.Reply, code)
		}
	}
}

// noteSharer names the candidate in the plan if its records still have any of the marks.
func (p *planner) noteSharer(c *record.Candidate, texts map[record.Digest]string) {
	found, quoted := set{}, false
	look := func(text string) {
		p.marks.findIn(text, found)
		quoted = quoted || p.marks.isQuotedIn(text)
	}
	for _, r := range p.owned[c.ID] {
		for _, digest := range record.TextsOf(r) {
			look(texts[digest])
		}
		for _, text := range fieldsOf(r).words {
			look(*text)
		}
	}
	if len(found) > 0 || quoted {
		p.Sharers = append(p.Sharers, record.Sharer{Candidate: c.ID, Lines: max(len(found), 1), Quoted: quoted})
	}
}
