package review

import (
	"encoding/json"
	"strings"

	"seconder/internal/core/record"
)

// packet is a promise to command reviewers: fields may be added, and never renamed.
type packet struct {
	Token     string   `json:"token"`
	Candidate string   `json:"candidate"`
	PatchID   string   `json:"patch_id"`
	Target    string   `json:"target"`
	Part      int      `json:"part"`
	Parts     int      `json:"parts"`
	Harsh     bool     `json:"harsh"`
	Files     []string `json:"files"`
	Patch     string   `json:"patch"`
	Message   string   `json:"message"`
	// RemovedAgain stands apart, so that a program which searches the patch for a fault does not find a mended one.
	RemovedAgain string `json:"removed_again"`

	OpenFindings []record.FindingStatus `json:"open_findings"`
}

// Packet returns the JSON file that a command reviewer finds at SECONDER_PACKET. Its lists are never
// null. A path or a file's patch that is not UTF-8 is given as patch.Escape spells it.
func Packet(r Request) ([]byte, error) {
	if r.Token == "" {
		return nil, errNoToken
	}
	p := packet{
		Token:        r.Token,
		Candidate:    r.Candidate,
		PatchID:      r.PatchID,
		Target:       r.Target,
		Part:         r.Index,
		Parts:        max(r.Parts, 1),
		Harsh:        r.Harsh,
		Files:        r.Part.Paths(),
		Message:      storable(r.Message),
		OpenFindings: []record.FindingStatus{},
	}
	for i, path := range p.Files {
		p.Files[i] = storable(path)
	}
	var text, fleeting strings.Builder
	for _, f := range r.Part.Files {
		if f.Fleeting {
			fleeting.WriteString(storable(f.shown()))
		} else {
			text.WriteString(storable(f.shown()))
		}
	}
	p.Patch = text.String()
	p.RemovedAgain = fleeting.String()
	for _, f := range r.Earlier {
		if f.State.Stands() {
			p.OpenFindings = append(p.OpenFindings, f)
		}
	}
	return json.Marshal(p)
}
