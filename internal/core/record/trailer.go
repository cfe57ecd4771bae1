package record

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// TrailerKey opens the line that tells readers of a commit how it was reviewed. It admits nothing.
const TrailerKey = "Review-Rounds:"

// ownTrailer matches the trailer as seconder writes it. The form is strict, since a line that has it is shown to no reviewer.
var ownTrailer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + TrailerKey + ` \d{1,4}` +
		`( by [\pL\pN._-]{1,40}(, [\pL\pN._-]{1,40}){0,4}; findings per round \d{1,4}(, \d{1,4})*)?` +
		`(; \d{1,4} recorded as (a defect|defects))?(; \d{1,4} called wrong)?(; waived|; admitted by a pause)?$`)
})

// changeID matches Gerrit's trailer, for which its hook draws a new id at each attempt to commit.
var changeID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)\n+Change-Id: I[0-9a-f]{40}$`) })

// Reviewed returns the part of a commit's message that a review is about. Like git, it reads bytes that
// are not UTF-8 as Latin-1.
func Reviewed(message string) string {
	var text strings.Builder
	for at, r := range message {
		if r == utf8.RuneError && !strings.HasPrefix(message[at:], "\ufffd") {
			r = rune(message[at])
		}
		text.WriteRune(r)
	}
	message = WithoutTrailer(strings.TrimPrefix(text.String(), "\ufeff"))
	if strings.Contains(message, "Change-Id: I") {
		return changeID().ReplaceAllString(message, "")
	}
	return message
}

// WithoutTrailer returns a commit's message as it was before the trailer was added.
func WithoutTrailer(message string) string {
	at := strings.LastIndexByte(message, '\n')
	if at < 0 {
		return message
	}
	last := message[at+1:]
	if !strings.HasPrefix(last, TrailerKey) || !ownTrailer().MatchString(last) {
		return message
	}
	return strings.TrimRight(message[:at], "\n")
}

// DropTrailers removes each line that claims a number of rounds from a message that is being written.
func DropTrailers(message string) string {
	lines := strings.SplitAfter(message, "\n")
	subject := lines[0]
	body := slices.DeleteFunc(lines[1:], claimsRounds)
	return subject + strings.Join(body, "")
}

// claimsRounds reports whether a line is the trailer's key, in any letter case, followed by a number.
func claimsRounds(line string) bool {
	rest, keyed := strings.CutPrefix(strings.ToLower(line), strings.ToLower(TrailerKey))
	return keyed && strings.IndexAny(strings.TrimSpace(rest), "0123456789") == 0
}

// WithTrailer adds the trailer to the message's own trailers, which git only reads from the last paragraph.
func WithTrailer(message, trailer string) string {
	at := strings.LastIndex(message, "\n\n")
	if at < 0 || slices.ContainsFunc(strings.Split(message[at+2:], "\n"), isProse) {
		return message + "\n\n" + trailer
	}
	return message + "\n" + trailer
}

// isProse reports whether a line is neither a trailer nor the continuation of one.
func isProse(line string) bool {
	if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "(cherry picked from ") {
		return false
	}
	key, _, found := strings.Cut(line, ": ")
	return !found || key == "" || strings.ContainsAny(key, " \t")
}
