package reviewer

import (
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// salvage gives a failed run, as its reply, all that was said from the first text with the token on.
// A crash, a time-out or a cut after a rejection must not hand the change to the next reviewer.
func salvage(run record.Run, said []string, token string) record.Run {
	first := slices.IndexFunc(said, func(text string) bool { return strings.Contains(text, token) })
	if run.Failure == "" || token == "" || first < 0 {
		return run
	}
	text := strings.Join(said[first:], "\n\n")
	run.Reply = text[:min(len(text), replyLimit)]
	return run
}

// withEarlier fails a run whose answer came before its last message, so that it can object and cannot approve.
func (d definition) withEarlier(run record.Run, said []string, token string) record.Run {
	failure := record.Run{Failure: record.Unparsed, Cause: d.Name + "'s last message lacks this run's token"}
	failure = salvage(failure, said, token)
	if failure.Reply != "" {
		return failure
	}
	return run
}
