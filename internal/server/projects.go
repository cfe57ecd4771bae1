package server

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// settings is a project's row.
type settings struct {
	ops.Project
	id, format string
}

const projectColumns = "SELECT id, name, upstream, target, format FROM projects "

func scanProject(row *sql.Rows) (s settings, err error) {
	return s, row.Scan(&s.id, &s.Name, &s.Upstream, &s.Target, &s.format)
}

// settings finds a project by its "name" or its "id".
func (t *Server) settings(ctx context.Context, column, value string) (settings, error) {
	found, err := rows(ctx, t, scanProject, projectColumns+"WHERE "+column+" = $1", strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", ""), ""))
	if len(found) == 0 {
		return settings{}, cmp.Or[error](err, &ops.Problem{Status: http.StatusNotFound, Detail: fmt.Sprintf("there is no project %.80q; see seconder project list", value)})
	}
	return found[0], err
}

func (t *Server) allProjects(ctx context.Context) ([]settings, error) {
	return rows(ctx, t, scanProject, projectColumns+"ORDER BY name")
}

// Projects lists them by name.
func (t *Server) Projects(ctx context.Context) ([]ops.Project, error) {
	all, err := t.allProjects(ctx)
	projects := make([]ops.Project, len(all))
	for i, s := range all {
		projects[i] = s.Project
	}
	return projects, err
}

// AddProject records a project whose upstream answers. What its target holds now needs no review.
func (t *Server) AddProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	if err := cleanName("project", &p.Name); err != nil {
		return p, err
	}
	s := settings{Project: p, id: randomID()}
	tip, err := s.probe(ctx)
	if err != nil {
		return p, err
	}
	// The target goes first, so that no project is ever without one.
	if err := t.recordTarget(ctx, s, tip); err != nil {
		return p, err
	}
	added, err := t.changes(ctx, "INSERT INTO projects (id, name, upstream, target, format) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
		s.id, s.Name, s.Upstream, s.Target, s.format)
	if err == nil && !added {
		err = fmt.Errorf("there is a project %s already; change it with seconder project set", p.Name)
	}
	return s.Project, err
}

// SetProject changes a project's upstream or its target.
func (t *Server) SetProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	was, err := t.settings(ctx, "name", strings.ToLower(p.Name))
	if err != nil {
		return p, err
	}
	s := was
	s.Upstream, s.Target = cmp.Or(p.Upstream, was.Upstream), cmp.Or(p.Target, was.Target)
	tip, err := s.probe(ctx)
	if err == nil && s.Target != was.Target {
		err = t.recordTarget(ctx, s, tip)
	}
	if err == nil {
		_, err = t.changes(ctx, "UPDATE projects SET upstream = $1, target = $2, format = $3 WHERE id = $4", s.Upstream, s.Target, s.format, s.id)
	}
	return s.Project, err
}

func (t *Server) recordTarget(ctx context.Context, s settings, tip string) error {
	target := &record.Target{Meta: ledger.NewMeta("t"), Remote: "the upstream", Branch: s.Target, Baseline: tip, Published: true, By: operator()}
	return t.db.Project(s.id, nil).Append(ctx, ledger.Guard{}, ledger.Entry{Record: target})
}

// probe settles the target and the object format with the upstream, and returns where the target stands.
func (s *settings) probe(ctx context.Context) (tip string, err error) {
	if parsed, err := url.Parse(s.Upstream); err == nil && parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http") {
		return "", errors.New("every token can read a project's settings, so its URL must hold no credential; give the server's git a credential helper or an ssh key")
	} else if !strings.HasPrefix(s.Upstream, "/") && !strings.Contains(s.Upstream, ":") {
		return "", fmt.Errorf("%.200q names no repository to a server; give a URL, or an absolute path", s.Upstream)
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	listing, err := git.Probe(ctx, s.Upstream, "refs/heads/*")
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w\ncheck that git ls-remote works on it for the user that runs the server", s.Upstream, err)
	}
	if s.Target != "" {
		s.Target = "refs/heads/" + record.ShortRef(s.Target)
	}
	s.Target, s.format = cmp.Or(s.Target, listing.Default, "refs/heads/main"), "sha1"
	if tip = listing.Tips[s.Target]; tip == "" && len(listing.Tips) > 0 {
		return "", fmt.Errorf("%s has no branch %s; name the one to guard with --target", s.Upstream, record.ShortRef(s.Target))
	} else if len(tip) == 64 {
		s.format = "sha256"
	}
	return tip, nil
}
