package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sighting is a remote's branch as a fetch found it, or as a push left it.
type Sighting struct {
	Commit string `json:"commit"`
	// Before is the first whole second after it.
	Before time.Time `json:"before"`
	Pushed bool      `json:"pushed,omitempty"`
}

// Sightings reads a tracking ref's reflog, oldest first. It leaves out what was set by hand.
func (r *Repo) Sightings(ctx context.Context, tracking string) ([]Sighting, error) {
	out, err := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", tracking, "--")
	var seen []Sighting
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		pushed := strings.HasSuffix(strings.TrimSpace(line), "update by push")
		if len(words) < 3 || (!pushed && !strings.HasPrefix(words[2], "fetch") && !strings.HasPrefix(words[2], "pull")) {
			continue
		}
		_, stamp, _ := strings.Cut(strings.TrimSuffix(words[1], "}"), "@{")
		if second, err := strconv.ParseInt(stamp, 10, 64); err == nil {
			seen = append(seen, Sighting{Commit: words[0], Before: time.Unix(second+1, 0), Pushed: pushed})
		}
	}
	slices.Reverse(seen)
	return seen, err
}
