package gate

import (
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

// Secrets is what is known of a change's secrets.
type Secrets struct {
	// Scan is nil where none has found any.
	Scan *record.Scan
	// Cleared are the acts that call hits false, on whatever change.
	Cleared []*record.Exception
}

// ClearedBy returns the act by which a person called a hit false, or nil.
func (s Secrets) ClearedBy(hit record.Hit) *record.Exception {
	for _, e := range s.Cleared {
		if e.Kind == record.FalseHit && isPersons(e) && slices.ContainsFunc(e.Hits, hit.Same) {
			return e
		}
	}
	return nil
}

// Open returns the hits that hold the change.
func (s Secrets) Open() []record.Hit {
	if s.Scan == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Scan.Hits), func(hit record.Hit) bool { return s.ClearedBy(hit) != nil })
}

// DecideSecrets decides by a scan alone, on a change whose objects need not be at hand. Without a secret it gives no state.
func DecideSecrets(p policy.Policy, change Change, s Secrets) Decision {
	d := Decision{Change: change, Reasons: []Reason{}, Reviews: []Review{}, Findings: []record.FindingStatus{}, Exceptions: []Exception{}}
	if p.Mode == policy.Off && len(s.Open()) > 0 {
		d.State, d.Admitted = Off, true
	}
	return s.judge(p, d)
}

// judge holds a change for its secrets. Nothing of it may then be stored or sent, so it is owed no
// review, and the reasons that only a review or an act on a stored change could answer are left out.
func (s Secrets) judge(p policy.Policy, d Decision) Decision {
	if s.Scan == nil || p.Mode == policy.Off {
		return d
	}
	for _, hit := range s.Scan.Hits {
		if e := s.ClearedBy(hit); e != nil && !slices.ContainsFunc(d.Exceptions, func(shown Exception) bool { return shown.ID == e.ID }) {
			d.Exceptions = append(d.Exceptions, Exception{ID: e.ID, Kind: e.Kind, Who: e.By.String(), Reason: e.Reason, At: e.At,
				Source: e.Source, InForce: true})
		}
	}
	hits := s.Open()
	if len(hits) == 0 {
		return d
	}
	kept := slices.DeleteFunc(d.Reasons, func(r Reason) bool { return r.Rule != PersonHold })
	d.Reasons = append(s.reasons(hits), kept...)
	d.State, d.Needs, d.Admitted, d.Lifted = Held, NeedsAuthor, p.Mode == policy.Advise, nil
	d.Owed, d.Plan.Owed, d.Plan.Awaits, d.Plan.Commit = false, false, "", ""
	d.Scan = s.Scan.ID
	if slices.ContainsFunc(hits, func(hit record.Hit) bool { return hit.In == record.InFileNames }) {
		d.Change.Files = []string{}
	}
	return d
}

// listedHits is how many a hold names.
const listedHits = 20

// reasons gives each hit a line, and then says what to do. The cure comes last, where no clipping of a long list can take it.
func (s Secrets) reasons(hits []record.Hit) []Reason {
	cure, next := s.cure(hits)
	var reasons []Reason
	for _, hit := range hits[:min(len(hits), listedHits)] {
		reasons = append(reasons, reasonWithAdvice(SecretFound, s.describe(hit), next))
	}
	last := &reasons[len(reasons)-1]
	if more := len(hits) - listedHits; more > 0 {
		last.Message += fmt.Sprintf(", and there are %d more", more)
	}
	last.Message += ". No review starts, and the change is not stored. " + cure +
		" If it is no secret, a person can run " + strings.TrimSpace("seconder clear "+s.Scan.ID)
	if s.Scan.ListFault != "" {
		last.Message += ". The target's " + policy.SecretsConfig + " allows nothing, since it cannot be read: " + s.Scan.ListFault
	}
	return reasons
}

func (s Secrets) describe(hit record.Hit) string {
	place := string(hit.Path)
	switch {
	case place == "":
		place = fmt.Sprintf("line %d of the %s", hit.Line, hit.In)
	case hit.Line > 0:
		place += fmt.Sprint(":", hit.Line)
	}
	if hit.Tag != "" {
		place += " of the tag " + hit.Tag
	}
	if s.inHistory(hit) {
		place += fmt.Sprintf(" in commit %.10s", hit.Commit)
	}
	return fmt.Sprintf("%s seems to hold a secret (%s)", place, hit.Kind)
}

func (s Secrets) inHistory(hit record.Hit) bool {
	return hit.Commit != "" && (!s.Scan.Uncommitted || hit.Commit != s.Scan.Head)
}

// cure goes by the earliest commit that has a hit. Hits are in the order of their commits.
func (s Secrets) cure(hits []record.Hit) (words, next string) {
	if hits[0].Tag != "" {
		return "Take it out of the tag.", "make the tag anew with git tag --force --annotate, and push again"
	}
	i := slices.IndexFunc(hits, s.inHistory)
	if i < 0 {
		return "Take it out.", "take it out, and run the same command again"
	}
	const why = "Take it out of history, since a push publishes every commit: a further commit is not enough. " +
		"If it has left this machine, revoke it."
	switch first := hits[i]; {
	case first.Commit != s.Scan.Head:
		from := fmt.Sprintf("%.10s^", first.Commit)
		if first.Root {
			from = "--root"
		}
		return why, "git rebase -i " + from + ", mark that commit \"edit\", take the secret out, git commit -a --amend, and git rebase --continue"
	case first.In == "message":
		return why, "git commit --amend, and take it out of the message"
	case first.Path == "":
		return why, "take it out of that name, then git commit --amend --reset-author --no-edit"
	}
	return why, "take it out of the file, then git commit -a --amend --no-edit"
}
