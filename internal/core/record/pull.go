package record

import "time"

// PullRef is the pull request that a change is offered as.
type PullRef struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	Fork   bool   `json:"fork,omitempty"`
	// Began is when the drive submitted this head, in Unix seconds, or 0.
	Began int64 `json:"began"`
}

// Pull is what the drive has done about a pull request. The newest record counts.
type Pull struct {
	Meta
	PullRef
	Head string `json:"head"`
	Base string `json:"base"`
	// Closed is set once the pull request is no longer open, or is a draft.
	Closed bool `json:"closed,omitempty"`
	// Retargeted is when the pull request was last found to have another base.
	Retargeted time.Time `json:"retargeted,omitzero"`
	// Candidate is the candidate that the pull request was last judged as.
	Candidate string `json:"candidate,omitempty"`
	// Requested is when a review was first asked for on any head.
	// Submitted is when a review was last asked for on this head.
	Requested time.Time `json:"requested,omitzero"`
	Submitted time.Time `json:"submitted,omitzero"`

	// Labelling is when the drive last set out to apply its label, until OwnEvents has the event.
	Labelling time.Time `json:"labelling,omitzero"`
	OwnEvents []int64   `json:"own_events,omitempty"`
	LastEvent int64     `json:"last_event,omitempty"`
	// Read sums up the pull request as it was when its events and comments were last read whole.
	// HeldBy is then who has put the label on, if a person has.
	Read   Digest `json:"read,omitempty"`
	HeldBy string `json:"held_by,omitempty"`
	// Answered lists the comments whose commands have been dealt with.
	Answered []int64 `json:"answered,omitempty"`

	// Status and Text are digests of what the forge was last given. Comment is the id of the comment that the drive edits.
	Status  Digest `json:"status,omitempty"`
	Text    Digest `json:"text,omitempty"`
	Comment int64  `json:"comment,omitempty"`
	// Refused is the forge's reason for not merging, when it last gave one.
	Refused   string    `json:"refused,omitempty"`
	RefusedAt time.Time `json:"refused_at,omitzero"`
}

// StoredAs implements Record.
func (*Pull) StoredAs() string { return "pull" }
