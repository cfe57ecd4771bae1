// Package council reads a plan for parallel work, in the format of codexclaw's lane packets, and finds the
// duplicate and the outbound work in it. The same bytes always give the same result.
package council

import (
	"cmp"
	"fmt"
	"slices"
)

// The limits of a plan. A caller need read only one byte more than MaxBytes.
const (
	MaxBytes = 8 << 20
	MaxLanes = 10_000
)

// Mode says how far the creation of a lane has come.
type Mode string

// The modes. Only a lane that is yet to be dispatched is judged.
const (
	Dispatch Mode = "dispatch"
	Pending  Mode = "pending"
	Bound    Mode = "bound"
)

func (m Mode) known() bool { return slices.Contains([]Mode{Dispatch, Pending, Bound}, m) }

// Check refuses what is not a mode.
func (m Mode) Check() error {
	if !m.known() {
		return fmt.Errorf("%s is not a mode; give dispatch, pending or bound", quote(string(m)))
	}
	return nil
}

// Options are the caller's choices.
type Options struct {
	// Mode, if set, is the mode of every lane.
	Mode         Mode
	ValidateOnly bool
}

// Result is the JSON envelope. OK says only that the plan is valid; Council says what to do with it.
type Result struct {
	OK     bool     `json:"ok"`
	Errors []string `json:"errors"`
	// Packet is set for a single packet, and Lanes for a set.
	*Packet
	Lanes    *int     `json:"lanes,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Council  *Council `json:"council,omitempty"`
}

// Packet is what the envelope says of a plan that is a single packet.
type Packet struct {
	// Resolved is nil if the packet has errors.
	Resolved *Resolved `json:"resolved"`
}

// Resolved is a lane's mode and authority, with the defaults filled in.
type Resolved struct {
	Lane        string  `json:"lane"`
	Mode        Mode    `json:"mode"`
	Loop        bool    `json:"loop"`
	Push        bool    `json:"push"`
	OpenPR      bool    `json:"openPr"`
	Merge       bool    `json:"merge"`
	MergeTarget *string `json:"mergeTarget"`
}

// Check validates a packet or a set, and has the council judge a valid one.
// An error means that it could not be read as a plan at all.
func Check(data []byte, o Options) (Result, error) {
	if err := cmp.Or(o.Mode, Dispatch).Check(); err != nil {
		return Result{}, err
	}
	document, err := parse(data)
	if err != nil {
		return Result{}, err
	}
	var (
		r     Result
		lanes []lane
		errs  problems
	)
	if members := document.object().get("lanes"); members.isArray() {
		packets, err := packetsOf(members)
		if err != nil {
			return Result{}, err
		}
		r.Lanes = new(len(packets))
		lanes = readSet(packets, o.Mode, &errs)
		if len(packets) == 0 {
			r.Warnings = []string{"lanes is empty, so nothing was checked"}
		}
	} else {
		r.Packet = &Packet{}
		if l, valid := readLonePacket(document, o.Mode, &errs); valid {
			lanes = []lane{l}
			r.Resolved = &l.Resolved
		}
	}
	r.OK = errs.count == 0
	r.Errors = errs.list()
	if r.OK && !o.ValidateOnly {
		r.Council = convene(lanes)
	}
	return r, nil
}

// packetsOf returns the members of a set, unless they are too many.
func packetsOf(members value) ([]value, error) {
	var packets []value
	for _, packet := range members.elements() {
		if len(packets) == MaxLanes {
			return nil, fmt.Errorf("the plan has more than %d lanes; split it", MaxLanes)
		}
		packets = append(packets, packet)
	}
	return packets, nil
}

// readLonePacket reads a plan that is no set. If the plan is invalid and may have been meant as a set, an error says so.
func readLonePacket(document value, option Mode, errs *problems) (lane, bool) {
	l, valid := readPacket(document, option, errs)
	if valid {
		return l, true
	}
	top := document.object()
	if members := top.get("lanes"); members != nil {
		errs.add("lanes is %s and not an array, so this was read as one packet", members.kind())
	}
	if hint := top.misspelt("lanes"); hint != "" {
		errs.add("lanes is missing%s, so this was read as one packet", hint)
	}
	return l, false
}

// maxErrors keeps the result small when every lane collides with every other.
const maxErrors = 100

// problems collects a plan's errors.
type problems struct {
	prefix string
	first  []string
	count  int
}

func (p *problems) add(format string, args ...any) {
	p.count++
	if !p.full() {
		p.first = append(p.first, p.prefix+fmt.Sprintf(format, args...))
	}
}

func (p *problems) full() bool { return p.count > maxErrors }

func (p *problems) list() []string {
	if p.full() {
		return append(p.first, fmt.Sprintf("there are more errors than these %d; mend them and check again", maxErrors))
	}
	return append([]string{}, p.first...)
}

// quote shows the start of a user's text.
func quote(text string) string {
	const longest = 120
	if start := fmt.Sprintf("%.*s", longest, text); start != text {
		text = start + "…"
	}
	return fmt.Sprintf("%q", text)
}
