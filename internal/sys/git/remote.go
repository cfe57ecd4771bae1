package git

import (
	"context"
	"os"
	"strings"
)

// Remotes lists the configured remotes.
func (r *Repo) Remotes(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "remote")
	return strings.Fields(out), err
}

// RemoteURL returns where a remote fetches from, as the configuration has it.
func (r *Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	return r.run(ctx, "config", "--get", "remote."+remote+".url")
}

// PushURLs returns where each remote is pushed to.
func (r *Repo) PushURLs(ctx context.Context) (map[string][]string, error) {
	out, err := r.run(ctx, "remote", "--verbose")
	urls := map[string][]string{}
	for line := range strings.SplitSeq(out, "\n") {
		if entry, ok := strings.CutSuffix(line, " (push)"); ok {
			name, url, _ := strings.Cut(entry, "\t")
			urls[name] = append(urls[name], url)
		}
	}
	return urls, err
}

// RemoteHead returns the full name of the remote's default branch as the clone noted it, or "".
func (r *Repo) RemoteHead(ctx context.Context, remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	ref, err := r.run(ctx, "symbolic-ref", "-q", prefix+"HEAD")
	if err != nil {
		return ""
	}
	if name, ok := strings.CutPrefix(ref, prefix); ok {
		return "refs/heads/" + name
	}
	return ""
}

// Listing is what a remote says that it has.
type Listing struct {
	// Default is the full name of the default branch, or empty when the remote has none yet.
	Default string
	Tips    map[string]string
	// Referents holds the ref that each symbolic ref stands for. Only version 2 of git's protocol tells them.
	Referents map[string]string
}

// ListRemote asks the remote itself for its default branch and for the tips of the named refs, which can be globs.
func (r *Repo) ListRemote(ctx context.Context, remote string, refs ...string) (Listing, error) {
	out, err := r.lsRemote(ctx, append([]string{"--symref", "--", remote, "HEAD"}, refs...)...)
	list := Listing{Tips: map[string]string{}, Referents: map[string]string{}}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		referent, symbolic := strings.CutPrefix(value, "ref: ")
		switch {
		case !symbolic:
			list.Tips[name] = value
		case name == "HEAD":
			list.Default = referent
		default:
			list.Referents[name] = referent
		}
	}
	return list, err
}

// TellsReferents reports whether the remote speaks version 2 of git's protocol, the only one to take a server option.
func (r *Repo) TellsReferents(ctx context.Context, remote string) bool {
	_, err := r.lsRemote(ctx, "--server-option=seconder", "--", remote, "HEAD")
	return err == nil
}

func (r *Repo) lsRemote(ctx context.Context, args ...string) (string, error) {
	return r.with("GIT_TERMINAL_PROMPT=0").run(ctx, append([]string{"-c", "protocol.version=2", "ls-remote"}, args...)...)
}

// Fetch brings in the objects of a remote's branch, and updates its tracking ref, even in a clone of one other branch.
func (r *Repo) Fetch(ctx context.Context, remote, branch string) error {
	return r.fetch(ctx, "--", remote, "+"+branch+":refs/remotes/"+remote+"/"+strings.TrimPrefix(branch, "refs/heads/"))
}

// FetchObjects brings in what a remote's ref leads to, and moves no ref.
func (r *Repo) FetchObjects(ctx context.Context, remote, ref string) error {
	return r.fetch(ctx, "--refmap=", "--", remote, ref)
}

// fetch runs none of the user's hooks, since it can be part of a push that they have yet to allow.
func (r *Repo) fetch(ctx context.Context, args ...string) error {
	only := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"}
	_, err := r.runWithHooks(ctx, os.DevNull, append(only, args...)...)
	return err
}
