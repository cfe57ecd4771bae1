package forges

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

func (g *GitHub) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/", endpoint(func(*http.Request) reply { return refuse(404, "Not Found") }))
	for pattern, handle := range map[string]func(*http.Request) reply{
		"GET /user":          g.getUser,
		"GET /users/{login}": func(r *http.Request) reply { return ok(g.user(r.PathValue("login"))) },
		"GET /app": func(*http.Request) reply {
			return ok(object{"id": appID, "slug": strings.TrimSuffix(AppUser, "[bot]")})
		},
		"GET ~/installation":                      func(*http.Request) reply { return ok(object{"id": 7}) },
		"POST /app/installations/7/access_tokens": g.postToken,
		"GET ~/pulls":                             g.getPulls,
		"GET ~/pulls/{n}":                         g.onPull(g.getPull),
		"PUT ~/pulls/{n}/merge":                   g.onPull(g.putMerge),
		"GET ~/issues/{n}/events":                 g.onPull(g.getEvents),
		"POST ~/issues/{n}/labels":                g.onPull(g.postLabels),
		"DELETE ~/issues/{n}/labels/{name}":       g.onPull(g.deleteLabel),
		"GET ~/issues/{n}/comments":               g.onPull(g.getComments),
		"POST ~/issues/{n}/comments":              g.onPull(g.postComment),
		"PATCH ~/issues/comments/{id}":            g.patchComment,
		"POST ~/statuses/{sha}":                   g.postStatus,
		"GET ~/commits/{sha}/status":              g.getStatus,
		"GET ~/commits/{sha}/check-runs":          g.getCheckRuns,
	} {
		mux.Handle(strings.NewReplacer(" ~", " "+prefix+"/repos/acme/shop", " ", " "+prefix).Replace(pattern), endpoint(handle))
	}
	return mux
}

func ok(body any) reply { return reply{status: 200, body: body} }

func caller(r *http.Request) string { return r.Context().Value(userKey{}).(string) }

// sent is a request's body, or zero if it is malformed.
func sent[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body)
	return body
}

func (g *GitHub) onPull(handle func(*http.Request, *pull) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		if n, _ := strconv.Atoi(r.PathValue("n")); n >= 1 && n <= len(g.pulls) {
			return handle(r, g.pulls[n-1])
		}
		return refuse(404, "Not Found")
	}
}

func (g *GitHub) user(login string) object {
	if login == "" {
		return nil
	}
	return object{"id": g.account(login).ID, "login": login, "type": map[bool]string{true: "Bot", false: "User"}[strings.HasSuffix(login, "[bot]")]}
}

func (g *GitHub) getUser(r *http.Request) reply {
	if strings.HasSuffix(caller(r), "[bot]") {
		return refuse(403, "Resource not accessible by integration")
	}
	return ok(g.user(caller(r)))
}

func (g *GitHub) postToken(*http.Request) reply {
	token, expires := fmt.Sprintf("ghs_%d_%s.%s.%s", appID, rand.Text(), rand.Text(), rand.Text()), now().Add(time.Hour)
	g.tokens[token] = grant{AppUser, expires}
	return reply{status: 201, body: object{"token": token, "expires_at": expires}}
}

func (p *pull) labelList() []object {
	labels := []object{}
	for _, name := range p.labels {
		labels = append(labels, object{"name": name})
	}
	return labels
}

// listed lacks merged, as a list's items do.
func (g *GitHub) listed(p *pull) object {
	head := object{"ref": p.Branch, "sha": p.head, "repo": object{"id": map[bool]int{false: 1, true: 2}[p.Fork]}}
	o := object{"number": p.number, "html_url": fmt.Sprint("https://github.test/acme/shop/pull/", p.number), "title": p.Title, "body": nil, "user": g.user(p.author),
		"state": map[bool]string{false: "open", true: "closed"}[p.closed], "draft": p.Draft, "labels": p.labelList(), "created_at": p.created, "updated_at": p.updated,
		"head": head, "base": object{"ref": p.Base, "repo": object{"id": 1}}}
	if p.Body != "" {
		o["body"] = p.Body
	}
	if p.lost {
		head["repo"] = nil
	}
	if p.stacked {
		o["stack"] = object{"id": 1, "position": 2}
	}
	return o
}

func (g *GitHub) getPulls(r *http.Request) reply {
	g.follow()
	var all []object
	for _, p := range g.pulls {
		if !p.closed {
			all = append(all, g.listed(p))
		}
	}
	if r.URL.Query().Get("direction") != "asc" {
		slices.Reverse(all)
	}
	return g.page(r, "", all)
}

func (g *GitHub) getPull(_ *http.Request, p *pull) reply {
	g.follow()
	o := g.listed(p)
	o["merged"], o["mergeable"], o["mergeable_state"] = p.merged, nil, "unknown"
	return ok(o)
}

// getEvents answers newest first, since GitHub promises no order, and has an event of another kind.
func (g *GitHub) getEvents(r *http.Request, p *pull) reply {
	all := []object{{"id": p.number, "event": "subscribed", "actor": g.user(p.author), "created_at": p.created}}
	for _, e := range slices.Backward(p.events) {
		if !time.Now().Before(e.visibleAfter) {
			all = append(all, object{"id": e.id, "event": e.kind, "actor": g.user(e.by), "created_at": e.at, "label": object{"name": e.label}, "performed_via_github_app": nil})
		}
	}
	return g.page(r, "", all)
}

func (g *GitHub) postLabels(r *http.Request, p *pull) reply {
	for _, name := range sent[struct{ Labels []string }](r).Labels {
		g.setLabel(caller(r), p, name, true)
	}
	return ok(p.labelList())
}

// deleteLabel minds letter case, which is the harder of the two ways that GitHub may behave.
func (g *GitHub) deleteLabel(r *http.Request, p *pull) reply {
	if !slices.Contains(p.labels, r.PathValue("name")) {
		return refuse(404, "Label does not exist")
	}
	g.setLabel(caller(r), p, r.PathValue("name"), false)
	return ok(p.labelList())
}

func (g *GitHub) shown(c *comment) object {
	return object{"id": c.id, "user": g.user(c.by), "body": c.body, "created_at": c.created, "updated_at": c.updated}
}

func (g *GitHub) getComments(r *http.Request, p *pull) reply {
	var all []object
	for _, c := range g.comments {
		if c.number == p.number {
			all = append(all, g.shown(c))
		}
	}
	return g.page(r, "", all)
}

func withBody(r *http.Request, handle func(string) reply) reply {
	body := sent[struct{ Body string }](r).Body
	if body == "" || len(body) > 65536 {
		return refuse(422, "Validation Failed", object{"field": "body", "code": "custom", "message": "body is empty or too long (maximum is 65536 characters)"})
	}
	return handle(body)
}

func (g *GitHub) postComment(r *http.Request, p *pull) reply {
	return withBody(r, func(body string) reply { return reply{status: 201, body: g.shown(g.addComment(caller(r), p, body))} })
}

func (g *GitHub) patchComment(r *http.Request) reply {
	return withBody(r, func(body string) reply {
		id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
		if c := g.editComment(id, body); c != nil {
			return ok(g.shown(c))
		}
		return refuse(404, "Not Found")
	})
}

func (g *GitHub) postStatus(r *http.Request) reply {
	s, commit := sent[struct {
		Context, State, Description string
		URL                         string `json:"target_url"`
	}](r), r.PathValue("sha")
	earlier := slices.DeleteFunc(slices.Clone(g.statuses[commit]), func(o status) bool { return !strings.EqualFold(o.Context, s.Context) })
	switch _, missing := g.try("", "cat-file", "-e", commit); {
	case missing != nil:
		return refuse(422, "No commit found for SHA: "+commit)
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, s.State):
		return refuse(422, "Validation Failed", "State is not included in the list")
	case utf8.RuneCountInString(s.Description) > 140:
		return refuse(422, "Validation Failed", "Description is too long (maximum is 140 characters)")
	case strings.ContainsFunc(s.Description, func(r rune) bool { return r > 0xffff }):
		return refuse(422, "Validation Failed", "Description doesn't accept 4-byte Unicode")
	case len(earlier) >= 1000:
		return refuse(422, "Validation Failed", "This SHA and context has reached the maximum number of statuses.")
	}
	g.statuses[commit] = append(g.statuses[commit], status(s))
	return reply{status: 201, body: object{"context": s.Context, "state": s.State}}
}

func (g *GitHub) getStatus(r *http.Request) reply {
	var all []object
	seen := map[string]bool{}
	for _, s := range slices.Backward(g.statuses[r.PathValue("sha")]) {
		if name := strings.ToLower(s.Context); !seen[name] {
			all, seen[name] = append(all, object{"context": s.Context, "state": s.State, "description": s.Description, "target_url": s.URL}), true
		}
	}
	return g.page(r, "statuses", all)
}

func (g *GitHub) getCheckRuns(r *http.Request) reply {
	var all []object
	for _, run := range slices.Backward(g.runs[r.PathValue("sha")]) {
		all = append(all, object{"id": run.id, "name": run.Name, "status": run.Status, "conclusion": run.Conclusion, "app": object{"id": run.App}})
	}
	return g.page(r, "check_runs", all)
}

func (g *GitHub) putMerge(r *http.Request, p *pull) reply {
	asked := sent[struct {
		SHA    string
		Method string `json:"merge_method"`
	}](r)
	g.follow()
	unmet := slices.IndexFunc(g.required, func(name string) bool { return g.newest(p.head, name).State != "success" })
	switch {
	case !slices.Contains([]string{"", "merge", "squash", "rebase"}, asked.Method):
		return refuse(422, "Validation Failed", "merge_method is not included in the list")
	case asked.SHA != "" && asked.SHA != p.head:
		return refuse(409, "Head branch was modified. Review and try the merge again.")
	case p.closed:
		return refuse(405, "Pull Request is not mergeable")
	case p.Draft:
		return refuse(405, "Pull Request is still a draft")
	case p.stacked:
		return refuse(405, "A pull request in a stack cannot be merged with this endpoint")
	case g.queue:
		return refuse(405, "Repository rule violations found\n\nChanges must be made through the merge queue\n\n")
	case unmet >= 0 && p.Base == "main":
		return refuse(405, fmt.Sprintf("Required status check %q is expected.", g.required[unmet]))
	}
	base := "refs/heads/" + p.Base
	tip := g.git("rev-parse", base)
	commit, err := g.merge(p, tip, asked.Method)
	if err != nil {
		return refuse(405, "Pull Request is not mergeable")
	}
	if _, err := g.try("", "update-ref", base, commit, tip); err != nil {
		return refuse(405, "Base branch was modified. Review and try the merge again.")
	}
	p.closed, p.merged, p.updated = true, true, now()
	return ok(object{"sha": commit, "merged": true, "message": "Pull Request successfully merged"})
}

// merge returns the base's next tip, or an error for a conflict.
func (g *GitHub) merge(p *pull, tip, method string) (string, error) {
	steps, next := []string{p.head}, tip
	if method == "rebase" {
		steps = strings.Fields(g.git("rev-list", "--reverse", "--no-merges", tip+".."+p.head))
	}
	for _, step := range steps {
		tree, err := g.try("", "merge-tree", "--write-tree", tip, step)
		if err != nil {
			return "", err
		}
		switch method {
		case "rebase":
			next = g.git("commit-tree", tree, "-p", next, "-m", g.git("log", "-1", "--format=%B", step))
		case "squash":
			next = g.git("commit-tree", tree, "-p", next, "-m", fmt.Sprintf("%s (#%d)", p.Title, p.number))
		default:
			next = g.git("commit-tree", tree, "-p", next, "-p", step, "-m", fmt.Sprintf("Merge pull request #%d", p.number))
		}
	}
	return next, nil
}
