package desk

import (
	"errors"
	"fmt"
	"strings"

	"seconder/internal/core/record"
)

// ErrUnknown matches every [UnknownError]. Users never see its own words.
var ErrUnknown = errors.New("an id names nothing")

// UnknownError refuses an id that names nothing.
type UnknownError struct {
	// Kind is what was looked for, such as "candidate".
	Kind string
	ID   string
	// Cure says how to come by a good id.
	Cure string
}

func (e UnknownError) Error() string {
	return fmt.Sprintf("there is no %s %q; %s", e.Kind, e.ID, e.Cure)
}

// Is makes the error match [ErrUnknown].
func (e UnknownError) Is(target error) bool { return target == ErrUnknown }

// ReasonError refuses a reason that is missing, or that looks like a flag.
type ReasonError struct {
	// Flag is the flag that takes the reason on a command line.
	Flag string
	// Mistaken is the flag that was taken for a reason. It is empty when no reason was given.
	Mistaken string
}

func (e ReasonError) Error() string { return e.Asking(`with ` + e.Flag + ` "why"`) }

// Asking words the refusal for a door that has no flags. The phrase how says where a reason goes there.
func (e ReasonError) Asking(how string) string {
	if e.Mistaken != "" {
		return fmt.Sprintf("%q looks like a flag and not a reason; give one %s", e.Mistaken, how)
	}
	return "a reason goes on the record; give one in your own words " + how
}

// checkReason refuses a blank reason, and a flag that was taken for one.
func checkReason(flag, reason string) error {
	reason = strings.TrimSpace(reason)
	switch {
	case reason == "" || reason == "REASON":
		return ReasonError{Flag: flag}
	case strings.HasPrefix(reason, "-") && !strings.Contains(reason, " "):
		return ReasonError{Flag: flag, Mistaken: reason}
	}
	return nil
}

// RequirePerson refuses any other caller, and names what was seen and the cure.
func RequirePerson(by record.Caller, action string) error {
	if by.IsPerson() {
		return nil
	}
	const cure = "ask a person to run it in a terminal of their own"
	if by.Token != "" {
		return fmt.Errorf("only a person can %s, and this is %s; %s, with a person's token", action, by, cure)
	}
	return fmt.Errorf("only a person can %s, and this is %s: %s; %s, outside any agent", action, by, by.Seen, cure)
}
