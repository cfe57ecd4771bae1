// Package forges gives a test a repository with pull requests: on a fake GitHub, or on a real Gitea.
package forges

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/sys/config"
	"seconder/internal/sys/forge"
)

const (
	// DriveUser is the drive's account. Any other name is a user with write access, made when first used.
	DriveUser = "drive"
	// TokenEnv is the variable that an Entry names.
	TokenEnv = "FORGE_TOKEN"
)

// Files are paths with their contents.
type Files = map[string]string

// NewPull describes a pull request. Its branch is made from Base unless it exists, and Files are committed to it.
type NewPull struct {
	// Title, Branch and Base default to "A change", a new name and main.
	Title, Body, Branch, Base string
	Files                     Files
	Draft, Fork               bool
}

// Repo lets a test act as a repository's users, and see what they see. Whatever fails, fails the test.
type Repo interface {
	// Entry and Token are the drive's, and Forge is a new adapter with them, as after a restart.
	Entry() config.Forge
	Token() string
	Forge() forge.Forge
	// CloneURL can be fetched from and pushed to.
	CloneURL() string
	// Commit puts files on a branch, which starts from main if it is new. It returns the commit.
	Commit(branch string, files Files) string

	OpenPull(user string, p NewPull) (number int)
	Push(number int, files Files) (head string)
	EditBody(number int, body string)
	// Ready ends a draft.
	Ready(number int)
	Close(number int)
	Label(user string, number int, label string)
	Unlabel(user string, number int, label string)
	Comment(user string, number int, body string) (id int64)
	EditComment(id int64, body string)
	DeleteComment(id int64)
	SetCheck(commit, name string, result forge.Result)
	// Protect lets nothing merge into main without these statuses.
	Protect(required ...string)

	Head(number int) string
	Labels(number int) []string
	Comments(number int) []forge.Comment
	// Status is the newest of that name, or zero.
	Status(commit, name string) forge.Check
	Merged(number int) bool
}

func open(t testing.TB, r Repo, client *http.Client, cache string) forge.Forge {
	t.Helper()
	env := map[string]string{TokenEnv: r.Token()}
	f, err := forge.Host{Client: client, Getenv: func(name string) string { return env[name] }, Cache: cache}.Open(r.Entry())
	check(t, err)
	return f
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bare is a bare repository.
type bare struct {
	t   testing.TB
	dir string
}

func newBare(t testing.TB, dir string) bare {
	check(t, os.MkdirAll(dir, 0o755))
	b := bare{t, dir}
	b.git("init", "-q", "--bare", "--template=", "-b", "main")
	return b
}

func (b bare) try(input string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", b.dir, "-c", "user.name=forge", "-c", "user.email=forge@example.com", "-c", "core.fsync=none"}, args...)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}

func (b bare) git(args ...string) string {
	b.t.Helper()
	out, err := b.try("", args...)
	check(b.t, err)
	return out
}

func (b bare) refs() map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(b.git("for-each-ref", "--format=%(refname) %(objectname)")) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = commit
	}
	return refs
}

// commit puts files on a ref, which starts from the ref base if it is new. With no files it only makes the ref.
func (b bare) commit(ref, base, user string, files Files) string {
	b.t.Helper()
	refs := b.refs()
	parent := cmp.Or(refs[ref], refs[base])
	if len(files) == 0 {
		b.git("update-ref", ref, parent)
		return parent
	}
	paths := slices.Sorted(maps.Keys(files))
	message := "Change " + strings.Join(paths, ", ") + "\n"
	script := fmt.Sprintf("commit %s\nmark :1\ncommitter %s <%[2]s@example.com> %d +0000\ndata %d\n%s", ref, user, time.Now().Unix(), len(message), message)
	if parent != "" {
		script += "from " + parent + "\n"
	}
	for _, path := range paths {
		script += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", path, len(files[path]), files[path])
	}
	commit, err := b.try(script+"\nget-mark :1\n", "fast-import", "--quiet")
	check(b.t, err)
	return commit
}

func (p NewPull) withDefaults(number int) NewPull {
	p.Title, p.Branch, p.Base = cmp.Or(p.Title, "A change"), cmp.Or(p.Branch, fmt.Sprint("change-", number)), cmp.Or(p.Base, "main")
	return p
}
