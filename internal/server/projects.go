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

func scanProject(row *sql.Rows) (settings, error) {
	var s settings
	err := row.Scan(&s.id, &s.Name, &s.Upstream, &s.Target, &s.format)
	return s, err
}

// settings finds a project by its "name" or its "id".
func (s *Server) settings(ctx context.Context, column, value string) (settings, error) {
	// PostgreSQL refuses a NUL or broken UTF-8, and that would look like a fault of the database.
	clean := strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", ""), "")
	found, err := rows(ctx, s, scanProject, projectColumns+"WHERE "+column+" = $1", clean)
	if err != nil {
		return settings{}, err
	}
	if len(found) == 0 {
		detail := fmt.Sprintf("there is no project %.80q; see seconder project list", value)
		return settings{}, &ops.Problem{Status: http.StatusNotFound, Detail: detail}
	}
	return found[0], nil
}

func (s *Server) allProjects(ctx context.Context) ([]settings, error) {
	return rows(ctx, s, scanProject, projectColumns+"ORDER BY name")
}

// eachProject does the work for every project, even after it has failed for one, and returns all the errors.
func (s *Server) eachProject(ctx context.Context, work func(settings) error) error {
	all, err := s.allProjects(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, row := range all {
		failures = append(failures, work(row))
	}
	return errors.Join(failures...)
}

// Projects lists every project, by name.
func (s *Server) Projects(ctx context.Context) ([]ops.Project, error) {
	all, err := s.allProjects(ctx)
	projects := make([]ops.Project, len(all))
	for i, row := range all {
		projects[i] = row.Project
	}
	return projects, err
}

// AddProject records a project whose upstream answers. What its target holds now needs no review.
func (s *Server) AddProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	if err := cleanName("project", &p.Name); err != nil {
		return p, err
	}
	row := settings{Project: p, id: randomID()}
	tip, err := row.probe(ctx)
	if err != nil {
		return p, err
	}
	// The target goes first, so that no project is ever without one.
	if err := s.recordTarget(ctx, row, tip); err != nil {
		return p, err
	}
	const insert = "INSERT INTO projects (id, name, upstream, target, format) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING"
	added, err := s.changes(ctx, insert, row.id, row.Name, row.Upstream, row.Target, row.format)
	if err != nil {
		return row.Project, err
	}
	if !added {
		return row.Project, fmt.Errorf("there is a project %s already; change it with seconder project set", p.Name)
	}
	return row.Project, nil
}

// SetProject changes a project's upstream or its target.
func (s *Server) SetProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	was, err := s.settings(ctx, "name", strings.ToLower(p.Name))
	if err != nil {
		return p, err
	}
	row := was
	row.Upstream = cmp.Or(p.Upstream, was.Upstream)
	row.Target = cmp.Or(p.Target, was.Target)
	tip, err := row.probe(ctx)
	if err != nil {
		return row.Project, err
	}
	if row.Target != was.Target {
		if err := s.recordTarget(ctx, row, tip); err != nil {
			return row.Project, err
		}
	}
	const update = "UPDATE projects SET upstream = $1, target = $2, format = $3 WHERE id = $4"
	_, err = s.changes(ctx, update, row.Upstream, row.Target, row.format, row.id)
	return row.Project, err
}

func (s *Server) recordTarget(ctx context.Context, row settings, tip string) error {
	target := &record.Target{
		Meta: ledger.NewMeta("t"), Remote: "the upstream", Branch: row.Target, Baseline: tip, Published: true, By: operator(),
	}
	return s.db.Project(row.id, nil).Append(ctx, ledger.Guard{}, ledger.Entry{Record: target})
}

// probe settles the target and the object format with the upstream, and returns where the target stands.
func (s *settings) probe(ctx context.Context) (string, error) {
	if hasCredential(s.Upstream) {
		return "", errors.New("every token can read a project's settings, so its URL must hold no credential; " +
			"give the server's git a credential helper or an ssh key")
	}
	if !strings.HasPrefix(s.Upstream, "/") && !strings.Contains(s.Upstream, ":") {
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
	s.Target = cmp.Or(s.Target, listing.Default, "refs/heads/main")
	tip := listing.Tips[s.Target]
	if tip == "" && len(listing.Tips) > 0 {
		return "", fmt.Errorf("%s has no branch %s; name the one to guard with --target", s.Upstream, record.ShortRef(s.Target))
	}
	s.format = "sha1"
	if len(tip) == 64 {
		s.format = "sha256"
	}
	return tip, nil
}

func hasCredential(upstream string) bool {
	parsed, err := url.Parse(upstream)
	if err != nil {
		return false // Git also takes addresses that are no URL, such as host:path.
	}
	return parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http")
}
