package record

import "time"

// InChat takes a scope's place for a person whom a chat service has vouched for.
const InChat Scope = "chat"

// Page calls one person to one change, for causes that they have not been called for.
type Page struct {
	Meta
	Thread    string   `json:"thread"`
	Candidate string   `json:"candidate"`
	PatchID   string   `json:"patch_id"`
	Person    string   `json:"person"`
	Channels  []string `json:"channels"`
	Subject   string   `json:"subject"`
	Causes    []Cause  `json:"causes"`
	// Action is the command to run. Reply is the chat message that does the same, if there is one.
	Action string `json:"action"`
	Reply  string `json:"reply,omitempty"`
}

// StoredAs implements Record.
func (*Page) StoredAs() string { return "page" }

// Cause is a rule that needs a person, and what it found.
type Cause struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// DeliveryState says how far a page has come on one channel.
type DeliveryState string

// Sending is stored before each attempt, and keeps other processes from making it too.
// A page is Dropped when its hold has gone before it could be sent.
const (
	Sending DeliveryState = "sending"
	Sent    DeliveryState = "sent"
	Failed  DeliveryState = "failed"
	Dropped DeliveryState = "dropped"
)

// Delivery is a step in sending a page on one channel. The newest record counts.
type Delivery struct {
	Meta
	Page    string        `json:"page"`
	Channel string        `json:"channel"`
	State   DeliveryState `json:"state"`
	Attempt int           `json:"attempt"`
	// Error says why the last attempt failed, until an attempt succeeds.
	Error string `json:"error,omitempty"`
	// Retry is when the next attempt may begin. Limited is set when the channel itself named that time.
	Retry   time.Time `json:"retry,omitzero"`
	Limited bool      `json:"limited,omitempty"`
}

// StoredAs implements Record.
func (*Delivery) StoredAs() string { return "delivery" }

// Over reports whether no attempt will follow.
func (d Delivery) Over() bool { return d.State == Sent || d.State == Dropped }

// On returns where a page stands on a channel, with no state before the first attempt.
func (p *Page) On(channel string, s Set) Delivery {
	last := Delivery{Page: p.ID, Channel: channel}
	for _, d := range All[*Delivery](s) {
		if d.Page == p.ID && d.Channel == channel {
			last = *d
		}
	}
	return last
}

// PagerCursor is how far the ledger has been searched for holds to page about. The newest record counts.
type PagerCursor struct {
	Meta
	Through int64 `json:"through"`
	// Due lists each thread that time alone will change, and when.
	Due map[string]time.Time `json:"due,omitempty"`
	// Errors says why some of those threads could not be looked at.
	Errors map[string]string `json:"errors,omitempty"`
}

// StoredAs implements Record.
func (*PagerCursor) StoredAs() string { return "sweep" }
