// Package review puts a change to a reviewer and reads the answer: it divides the change into
// parts, writes the prompt, parses the reply, and finds each finding's quote. It does no I/O.
package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"seconder/internal/core/record"
)

// Request is all that one run of a reviewer is told. It survives JSON, whatever bytes it holds.
type Request struct {
	// Token is new for each run. Only a reply that carries it is an answer.
	Token     string `json:"token"`
	Candidate string `json:"candidate"`
	PatchID   string `json:"patch_id"`
	Target    string `json:"target"`

	Part Part `json:"part"`
	// Index counts from 0, as the field Part of record.Review does.
	Index    int              `json:"index"`
	Parts    int              `json:"parts"`
	AllPaths []string         `json:"all_paths"`
	Named    []record.Unshown `json:"named"`

	Message  string `json:"message"`
	Summary  string `json:"summary"`
	Evidence string `json:"evidence"`
	// Guide and Rubric are followed as instructions, so they must come from the target.
	Guide  string `json:"guide"`
	Rubric string `json:"rubric"`

	Harsh bool `json:"harsh"`
	// Blind is set when the reviewer cannot read the checkout.
	Blind bool `json:"blind"`
	// Surroundings is the code around this part's hunks, which such a reviewer gets instead.
	Surroundings []Excerpt `json:"surroundings,omitempty"`
	// SeatCommit is the head commit, when the reviewer is a seat. It has no checkout and no token.
	SeatCommit string `json:"standing,omitempty"`
	// Follows is set when only the follow-up to an approved part is shown.
	Follows bool `json:"follows"`

	Earlier []record.FindingStatus `json:"earlier"`
	// Defects describes, by id, the defects that earlier findings were disposed to.
	Defects map[string]string `json:"defects,omitempty"`
	// History is the target's recent commits to the touched files, and HistoryPatch what they did there.
	History      []Commit `json:"history"`
	HistoryPatch string   `json:"history_patch"`

	// Again is set when the reviewer is asked once more: Unread says why its reply could not be read, or the
	// quotes of Ungrounded were not found, or, with neither, it asked for changes without a blocking finding.
	Ungrounded []record.Finding `json:"ungrounded"`
	Again      bool             `json:"again"`
	Unread     string           `json:"unread,omitempty"`
	// Said is the reply to restate, or its summary. Each run is a fresh session, which knows nothing of the last.
	Said string `json:"said,omitempty"`
}

// Commit is one entry of the history that a reviewer is shown.
type Commit struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	Paths   []string `json:"paths"`
}

// plainRequest is a Request without its JSON methods.
type plainRequest Request

// MarshalJSON stores text as record.Path does, since JSON alone loses bytes that are not UTF-8.
func (r Request) MarshalJSON() ([]byte, error) {
	err := r.rewrite(func(text *string) error {
		stored, err := record.Path(*text).MarshalText()
		*text = string(stored)
		return err
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(plainRequest(r))
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Request) UnmarshalJSON(data []byte) error {
	*r = Request{}
	if err := json.Unmarshal(data, (*plainRequest)(r)); err != nil {
		return err
	}
	return r.rewrite(func(text *string) error {
		var path record.Path
		err := path.UnmarshalText([]byte(*text))
		*text = string(path)
		return err
	})
}

// rewrite edits each text that comes from git or a command line. Slices are copied first, as the
// caller shares them.
func (r *Request) rewrite(edit func(*string) error) error {
	var failed error
	each := func(texts ...*string) {
		for _, text := range texts {
			failed = cmp.Or(failed, edit(text))
		}
	}
	list := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i := range texts {
			each(&texts[i])
		}
		return texts
	}
	each(&r.Target, &r.Message, &r.Summary, &r.Evidence, &r.Guide, &r.Rubric, &r.HistoryPatch)
	r.AllPaths = list(r.AllPaths)
	r.Part.Files = slices.Clone(r.Part.Files)
	for i := range r.Part.Files {
		each(&r.Part.Files[i].Path, &r.Part.Files[i].Text, &r.Part.Files[i].Resume)
	}
	r.Surroundings = slices.Clone(r.Surroundings)
	for i := range r.Surroundings {
		each(&r.Surroundings[i].Path, &r.Surroundings[i].Text)
	}
	r.Named = slices.Clone(r.Named)
	for i := range r.Named {
		each(&r.Named[i].Path)
	}
	r.History = slices.Clone(r.History)
	for i := range r.History {
		each(&r.History[i].Subject)
		r.History[i].Paths = list(r.History[i].Paths)
	}
	return failed
}

var errNoToken = errors.New("a review needs a token")
