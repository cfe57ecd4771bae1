package drive_test

import (
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/test/forges"
)

func TestAPullRequestWithASecretWaitsForItsAuthorOrAClear(t *testing.T) {
	story(t, "", func(r *rig) {
		n := r.open()
		r.answer(record.Approve, record.Low)
		key := "ghp" + "_" + "R7mQ2xVb9LcT4wZn8KpY" + "3sHd6JfG1aUe5oXi"
		head := r.Push(n, forges.Files{"sample.py": "SAMPLE = '" + key + "'\n"})
		r.poll("held", gate.SecretFound)
		r.said(n, "sample.py:1")
		r.Comment("owner", n, "/seconder waive "+head+" it is urgent")
		r.poll("held", gate.SecretFound)
		r.Comment("owner", n, "/seconder clear "+head)
		r.poll("held", gate.NoReview)
		r.poll("held", gate.NoReview) // The poll after the clear asks for the review.
		r.answer(record.Approve, record.Low)
		r.poll("merged")
	})
}
