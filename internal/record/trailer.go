package record

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// TrailerKey opens the line that tells readers of a commit how it was reviewed. It admits nothing.
const TrailerKey = "Review-Rounds:"

// The form is strict, since a line that has it is shown to no reviewer.
var ownTrailer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + TrailerKey + ` \d{1,4}( by [\pL\pN._-]{1,40}(, [\pL\pN._-]{1,40}){0,4}; findings per round \d{1,4}(, \d{1,4})*)?` +
		`(; \d{1,4} recorded as (a defect|defects))?(; \d{1,4} called wrong)?(; waived|; admitted by a pause)?$`)
})

// WithoutTrailer returns a commit's message as it was reviewed, before the trailer was added.
func WithoutTrailer(message string) string {
	at := strings.LastIndexByte(message, '\n')
	if last := message[at+1:]; at < 0 || !strings.HasPrefix(last, TrailerKey) || !ownTrailer().MatchString(last) {
		return message
	}
	return strings.TrimRight(message[:at], "\n")
}

// DropTrailers removes every line that claims to be the trailer from a message that is being written.
func DropTrailers(message string) string {
	lines := strings.SplitAfter(message, "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		return len(line) >= len(TrailerKey) && strings.EqualFold(line[:len(TrailerKey)], TrailerKey)
	}), "")
}

// WithTrailer adds the trailer to the message's own trailers, which git only reads from the last paragraph.
func WithTrailer(message, trailer string) string {
	at := strings.LastIndex(message, "\n\n")
	if at < 0 || slices.ContainsFunc(strings.Split(message[at+2:], "\n"), isProse) {
		return message + "\n\n" + trailer
	}
	return message + "\n" + trailer
}

func isProse(line string) bool {
	key, _, found := strings.Cut(line, ": ")
	continued := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "(cherry picked from ")
	return !continued && (!found || key == "" || strings.ContainsAny(key, " \t"))
}
