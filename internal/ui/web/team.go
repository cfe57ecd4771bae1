package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/ops"
	"seconder/internal/server"
)

// site is a team's. A session is a person's token, so every replica knows it and revoking the token ends it.
type site struct{ *server.Server }

// ForTeam returns the site of a server that listens at an address.
func ForTeam(t *server.Server, address string) *Site {
	return &Site{place: site{t}, hosts: hostsOf(address, t.URL), hostCure: "its admin can add the name with seconder serve --url",
		secure: strings.HasPrefix(address, "https:") || strings.HasPrefix(t.URL, "https:")}
}

func (s site) person(ctx context.Context, secret string) (ops.Token, error) {
	token, err := s.Identify(ctx, secret)
	if refusal, ok := errors.AsType[*ops.Problem](err); ok && refusal.Status == http.StatusUnauthorized {
		return token, stranger(refusal.Cause)
	} else if err != nil {
		// The cause can name the database, and the caller is not known yet.
		s.Log.Error("cannot check a token", "error", err)
		return token, errors.New("the server cannot check tokens now; try again, or ask its admin to read its log")
	} else if token.Scope != record.ScopePerson {
		return token, stranger(fmt.Sprintf("this token has the scope %s, and the page is for people", token.Scope))
	}
	return token, nil
}

func (s site) letIn(ctx context.Context, secret string) (project, session string, err error) {
	token, err := s.person(ctx, secret)
	return token.Project, secret, err
}

func (site) cookie(project string) string { return "seconder." + strings.ToLower(project) }

func (s site) visit(ctx context.Context, project, session string, _ bool) (*visit, error) {
	token, err := s.person(ctx, session)
	if err != nil {
		return nil, err
	} else if server.Reaches(token, project) != nil {
		return nil, stranger("this token is for another project")
	}
	v, err := s.Open(ctx, token, project)
	if err != nil {
		return nil, err
	}
	ready := func(ctx context.Context) (target *record.Target, rules facts.Rules, err error) {
		if err := v.Turn(ctx); err != nil {
			return target, rules, err
		}
		trunk, err := v.PolicyCommit(ctx)
		if err == nil {
			rules, err = v.Desk.Rules(ctx, trunk)
		}
		return &record.Target{Remote: "the upstream", Branch: v.Settings().Target, Published: trunk != ""}, rules, err
	}
	return &visit{desk: v.Desk, reports: v.Reports, caller: v.Caller, ready: ready, close: v.Close}, nil
}
