package githook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"seconder/internal/clone/workspace"
	"seconder/internal/sys/git"
)

// An update that is dropped or misread would be a push that nobody judged.
func FuzzEachPushedRefIsRead(f *testing.F) {
	old, id := strings.Repeat("0", 40), strings.Repeat("a", 40)
	f.Add("refs/heads/work", "main")
	f.Add("HEAD@{1 day ago}", "release/é")
	f.Add(id+" refs/heads/other "+id, "x")
	f.Add("HEAD", "release/1\u00a0")
	f.Fuzz(func(t *testing.T, source, branch string) {
		// Git refuses only ASCII's spaces and control characters in a ref's name.
		if source == "" || strings.Contains(source, "\n") || strings.ContainsFunc(branch, func(r rune) bool { return r <= ' ' }) {
			t.Skip()
		}
		want := workspace.Update{New: id, Ref: "refs/heads/" + branch}
		received, err := parseReceived(strings.NewReader(strings.Repeat(fmt.Sprintln(old, id, want.Ref), 2)))
		if err != nil || !slices.Equal(received, []workspace.Update{want, want}) {
			t.Errorf("received %+v, %v", received, err)
		}
		want.Source = source
		pushed, err := parsePush(strings.NewReader(strings.Repeat(fmt.Sprintln(source, id, want.Ref, old), 2)))
		if err != nil || !slices.Equal(pushed, []workspace.Update{want, want}) {
			t.Errorf("pushed %+v, %v", pushed, err)
		}
	})
}

func FuzzOnlyObjectIDsAreTakenFromGit(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("HEAD " + id + " refs/heads/main " + id + "\r\n\n")
	f.Add(id + " " + id + " refs/heads/main\n")
	f.Fuzz(func(t *testing.T, input string) {
		pushed, _ := parsePush(strings.NewReader(input))
		received, _ := parseReceived(strings.NewReader(input))
		for _, u := range append(pushed, received...) {
			if !git.IsID(cmp.Or(u.Old, id)) || !git.IsID(cmp.Or(u.New, id)) {
				t.Errorf("took %+v", u)
			}
		}
	})
}
