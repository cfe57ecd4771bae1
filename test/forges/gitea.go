package forges

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"seconder/internal/sys/config"
	"seconder/internal/sys/forge"
)

// Gitea is a private repository on a real server, with a README.md on main.
type Gitea struct {
	*giteaServer
	// bare is where the users make their commits.
	bare
	name    string
	members map[string]bool
	labels  map[string]int64
	opened  int
}

var _ Repo = (*Gitea)(nil)

// NewRepo makes another repository on the same server, which costs far less than another server.
func (g *Gitea) NewRepo(t testing.TB) *Gitea { return g.newRepo(t) }

func (s *giteaServer) newRepo(t testing.TB) *Gitea {
	s.mu.Lock()
	s.repos++
	name := strings.TrimSuffix(fmt.Sprint("shop-", s.repos), "-1")
	s.mu.Unlock()
	g := &Gitea{giteaServer: s, bare: newBare(t, t.TempDir()), name: owner + "/" + name, members: map[string]bool{owner: true}, labels: map[string]int64{}}
	g.API(owner, "POST", "/user/repos", object{"name": name, "private": true, "auto_init": true, "default_branch": "main"}, nil)
	g.join(DriveUser)
	return g
}

// API calls Gitea as a user. The path is under /api/v1, where ~ stands for the repository's. The administrator is "acme".
func (g *Gitea) API(user, method, path string, body, into any) {
	g.t.Helper()
	g.join(user)
	check(g.t, g.giteaServer.try(user, method, strings.Replace(path, "~", "/repos/"+g.name, 1), body, into))
}

func (g *Gitea) join(user string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.users[user] {
		check(g.t, g.giteaServer.try(owner, "POST", "/admin/users", object{"username": user, "email": user + "@example.com", "password": password, "must_change_password": false}, nil))
	}
	if !g.members[user] {
		check(g.t, g.giteaServer.try(owner, "PUT", "/repos/"+g.name+"/collaborators/"+user, object{"permission": "write"}, nil))
	}
	g.users[user], g.members[user] = true, true
}

// NewToken makes a user's token with these scopes.
func (g *Gitea) NewToken(user string, scopes ...string) string {
	var made struct{ SHA1 string }
	g.API(user, "POST", "/users/"+user+"/tokens", object{"name": rand.Text(), "scopes": scopes}, &made)
	return made.SHA1
}

// Entry implements Repo.
func (g *Gitea) Entry() config.Forge {
	return config.Forge{Repository: g.name, Kind: config.Gitea, URL: g.url, TokenEnv: TokenEnv}
}

// Token implements Repo. It has only the scopes that the manual names.
func (g *Gitea) Token() string { return g.token }

// Forge implements Repo.
func (g *Gitea) Forge() forge.Forge { return open(g.t, g, http.DefaultClient, g.t.TempDir()) }

// CloneURL implements Repo. It holds the owner's password.
func (g *Gitea) CloneURL() string { return g.remote(owner, g.name) }

func (g *Gitea) remote(user, repository string) string {
	return strings.Replace(g.url, "://", "://"+user+":"+password+"@", 1) + "/" + repository + ".git"
}

func (g *Gitea) push(user, repository, branch, base string, files Files) string {
	g.join(user)
	g.git("fetch", "-q", "--prune", g.remote(user, repository), "+refs/heads/*:refs/heads/*")
	commit := g.commit("refs/heads/"+branch, "refs/heads/"+base, user, files)
	g.git("push", "-q", g.remote(user, repository), "refs/heads/"+branch)
	return commit
}

// Commit implements Repo. After Protect, Gitea refuses it on main.
func (g *Gitea) Commit(branch string, files Files) string {
	return g.push(owner, g.name, branch, "main", files)
}

// OpenPull implements Repo.
func (g *Gitea) OpenPull(user string, p NewPull) int {
	g.opened++
	p = p.withDefaults(g.opened)
	repository, head := g.name, p.Branch
	if p.Fork {
		repository, head = user+strings.TrimPrefix(g.name, owner), user+":"+p.Branch
		if g.join(user); g.giteaServer.try(user, "GET", "/repos/"+repository, nil, nil) != nil {
			g.API(user, "POST", "~/forks", object{}, nil)
		}
	}
	if p.Draft {
		p.Title = "WIP: " + p.Title
	}
	g.push(user, repository, p.Branch, p.Base, p.Files)
	var made struct{ Number int }
	g.API(user, "POST", "~/pulls", object{"title": p.Title, "body": p.Body, "head": head, "base": p.Base}, &made)
	return made.Number
}

type giteaPull struct {
	Title  string
	Merged bool
	User   forge.Account
	Labels []struct{ Name string }
	Head   struct {
		Ref, SHA string
		Repo     struct {
			Name string `json:"full_name"`
		}
	}
}

func (g *Gitea) pull(number int) (p giteaPull) {
	g.API(owner, "GET", fmt.Sprint("~/pulls/", number), nil, &p)
	return p
}

// Push implements Repo. It waits for the pull request's ref, which Gitea moves a moment later.
func (g *Gitea) Push(number int, files Files) string {
	p := g.pull(number)
	head := g.push(p.User.Login, p.Head.Repo.Name, p.Head.Ref, "main", files)
	for end := time.Now().Add(time.Minute); !strings.HasPrefix(g.git("ls-remote", g.CloneURL(), fmt.Sprintf("refs/pull/%d/head", number)), head); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			g.t.Fatalf("pull request %d did not follow its branch", number)
		}
	}
	return head
}

func (g *Gitea) edit(number int, change object) {
	g.API(g.pull(number).User.Login, "PATCH", fmt.Sprint("~/pulls/", number), change, nil)
}

// EditBody implements Repo.
func (g *Gitea) EditBody(number int, body string) { g.edit(number, object{"body": body}) }

// Ready implements Repo.
func (g *Gitea) Ready(number int) {
	g.edit(number, object{"title": strings.TrimPrefix(g.pull(number).Title, "WIP: ")})
}

// Close implements Repo.
func (g *Gitea) Close(number int) { g.edit(number, object{"state": "closed"}) }

func (g *Gitea) labelID(name string) int64 {
	var labels []struct {
		ID   int64
		Name string
	}
	if g.labels[name] == 0 {
		g.API(owner, "GET", "~/labels", nil, &labels)
	}
	for _, l := range labels {
		g.labels[l.Name] = l.ID
	}
	if g.labels[name] == 0 {
		var made struct{ ID int64 }
		g.API(owner, "POST", "~/labels", object{"name": name, "color": "#888888"}, &made)
		g.labels[name] = made.ID
	}
	return g.labels[name]
}

// Label implements Repo.
func (g *Gitea) Label(user string, number int, label string) {
	g.API(user, "POST", fmt.Sprintf("~/issues/%d/labels", number), object{"labels": []int64{g.labelID(label)}}, nil)
}

// Unlabel implements Repo.
func (g *Gitea) Unlabel(user string, number int, label string) {
	g.API(user, "DELETE", fmt.Sprintf("~/issues/%d/labels/%d", number, g.labelID(label)), nil, nil)
}

// Comment implements Repo.
func (g *Gitea) Comment(user string, number int, body string) int64 {
	var made struct{ ID int64 }
	g.API(user, "POST", fmt.Sprintf("~/issues/%d/comments", number), object{"body": body}, &made)
	return made.ID
}

// EditComment implements Repo, as the administrator. An edit within the comment's first second leaves no trace.
func (g *Gitea) EditComment(id int64, body string) {
	g.API(owner, "PATCH", fmt.Sprint("~/issues/comments/", id), object{"body": body}, nil)
}

// DeleteComment implements Repo.
func (g *Gitea) DeleteComment(id int64) {
	g.API(owner, "DELETE", fmt.Sprint("~/issues/comments/", id), nil, nil)
}

// SetCheck implements Repo.
func (g *Gitea) SetCheck(commit, name string, result forge.Result) {
	g.API(owner, "POST", "~/statuses/"+commit, object{"context": name, "state": result}, nil)
}

// Protect implements Repo.
func (g *Gitea) Protect(required ...string) {
	g.API(owner, "POST", "~/branch_protections", object{"rule_name": "main", "enable_status_check": true, "status_check_contexts": required}, nil)
}

// Head implements Repo.
func (g *Gitea) Head(number int) string { return g.pull(number).Head.SHA }

// Labels implements Repo.
func (g *Gitea) Labels(number int) (names []string) {
	for _, l := range g.pull(number).Labels {
		names = append(names, l.Name)
	}
	return names
}

// Comments implements Repo.
func (g *Gitea) Comments(number int) (comments []forge.Comment) {
	var found []struct {
		ID      int64
		User    forge.Account
		Body    string
		Created time.Time `json:"created_at"`
		Updated time.Time `json:"updated_at"`
	}
	g.API(owner, "GET", fmt.Sprintf("~/issues/%d/comments", number), nil, &found)
	for _, c := range found {
		comments = append(comments, forge.Comment{ID: c.ID, By: c.User, Body: c.Body, Created: c.Created.UTC(), Edited: c.Updated.After(c.Created)})
	}
	return comments
}

// Status implements Repo.
func (g *Gitea) Status(commit, name string) forge.Check {
	type status struct {
		Name        string       `json:"context"`
		Result      forge.Result `json:"status"`
		Description string
		URL         string `json:"target_url"`
	}
	for page := 1; ; page++ {
		var found struct{ Statuses []status }
		g.API(owner, "GET", fmt.Sprintf("~/commits/%s/status?page=%d", commit, page), nil, &found)
		if i := slices.IndexFunc(found.Statuses, func(s status) bool { return s.Name == name }); i >= 0 {
			return forge.Check(found.Statuses[i])
		} else if len(found.Statuses) == 0 {
			return forge.Check{}
		}
	}
}

// Merged implements Repo.
func (g *Gitea) Merged(number int) bool { return g.pull(number).Merged }
