package record

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Erased stands where a text was forgotten.
const Erased = "(forgotten)"

// Forgetting is a person's order to erase a candidate's code, prompts and replies. It lists what must go, so that an
// erasure which was cut short can be finished, and every server can do the same in its cache.
type Forgetting struct {
	Meta
	Candidate string   `json:"candidate"`
	By        Caller   `json:"by"`
	Texts     []Digest `json:"texts,omitempty"`
	Objects   []string `json:"objects,omitempty"`
	Sharers   []Sharer `json:"sharers,omitempty"`
}

// StoredAs implements Record.
func (*Forgetting) StoredAs() string { return "forgetting" }

// Sharer is another candidate that still has some of what was forgotten.
type Sharer struct {
	Candidate string `json:"candidate"`
	// Lines counts the forgotten lines that the sharer has too.
	// Quoted is set if a finding on the forgotten candidate quoted one of them.
	Lines  int  `json:"lines"`
	Quoted bool `json:"quoted"`
	// Commits is set if the sharer has the forgotten commits too, so that they stay in the store.
	Commits bool `json:"commits"`
}

// Forgotten marks a candidate whose texts are erased.
type Forgotten struct {
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Message Digest    `json:"message"`
}

// HasMessage reports whether the candidate was submitted with a message, although that may be erased.
func (c *Candidate) HasMessage(message string) bool {
	if c.Forgotten != nil {
		return c.Forgotten.Message == DigestOf([]byte(message))
	}
	return c.Message == message
}

// Remains is what an erased finding is still matched by.
// Packages review and objection each compare text in their own form.
type Remains struct {
	// Quote is the trace of the whole quote without its white space.
	Quote   Trace `json:"quote"`
	Problem Trace `json:"problem"`
	// Lines are for package review to tell whether the quote still occurs.
	Lines []QuoteLine `json:"lines,omitempty"`
	// Heaviest are the lines by which package objection ties the finding to a change, and Weight is their weight.
	Heaviest []Trace `json:"heaviest,omitempty"`
	Weight   Weight  `json:"weight"`
}

// QuoteLine is a line of an erased quote. Mark is what is kept of it as text: a patch's sign, or the dots
// of a shortened quote.
type QuoteLine struct {
	Mark string `json:"mark,omitempty"`
	Rest Trace  `json:"rest"`
}

// Trace finds a text again within a longer one, and does not hold it. It is a stored format.
type Trace struct {
	Size int `json:"size"`
	// Sum adds up the bytes, which rules out most places without hashing them.
	Sum  byte   `json:"sum"`
	Hash string `json:"hash"`
}

// TraceOf returns a text's trace.
func TraceOf(text string) Trace {
	hash := sha256.Sum256([]byte(text))
	t := Trace{Size: len(text), Hash: hex.EncodeToString(hash[:8])}
	for i := range len(text) {
		t.Sum += text[i]
	}
	return t
}

// In searches a longer text for the text that was traced, and returns it.
func (t Trace) In(text string) (found string, ok bool) {
	if t.Size <= 0 {
		return "", true
	}
	var sum byte
	for end := 1; end <= len(text); end++ {
		sum += text[end-1]
		start := end - t.Size
		if start < 0 {
			continue
		}
		if sum == t.Sum && TraceOf(text[start:end]) == t {
			return text[start:end], true
		}
		sum -= text[start]
	}
	return "", false
}

// ProblemTrace is equal for two findings with the same problem, whether or not they are erased.
func (f Finding) ProblemTrace() Trace {
	if f.Remains != nil {
		return f.Remains.Problem
	}
	return TraceOf(f.Problem)
}
