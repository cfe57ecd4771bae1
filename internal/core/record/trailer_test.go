package record_test

import (
	"strings"
	"testing"

	"seconder/internal/core/record"
)

const trailer = "Review-Rounds: 3 by codex, rev; findings per round 2, 1, 0; 1 recorded as a defect; waived"

func FuzzTheTrailerComesOffAsItWentOn(f *testing.F) {
	for _, message := range []string{"fix: subject", "Subject\n\nBody: with a colon\nand prose", "Subject\n\nSigned-off-by: a\n b"} {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		message = strings.TrimRight(message, "\n")
		if got := record.WithoutTrailer(record.WithTrailer(message, trailer)); got != message {
			t.Errorf("%q came back as %q", message, got)
		}
	})
}

func TestOtherTextIsNeverTakenForTheTrailer(t *testing.T) {
	for _, message := range []string{trailer, "a\n\n" + trailer + "; and tested", "a\n\n" + trailer + "\nmore", "a\n\nReview-Rounds: 1 by the whole team; findings per round 0"} {
		if got := record.WithoutTrailer(message); got != message {
			t.Errorf("%q lost text: %q", message, got)
		}
	}
}
