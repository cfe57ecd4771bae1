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

// onServer is the backend of a server. A session is a person's token, so every replica knows it and revoking the token ends it.
type onServer struct{ *server.Server }

// ForTeam returns the site of a server that listens at an address.
func ForTeam(s *server.Server, address string) *Site {
	return &Site{
		backend:  onServer{s},
		hosts:    hostsOf(address, s.URL),
		hostCure: "its admin can add the name with seconder serve --url",
		secure:   strings.HasPrefix(address, "https:") || strings.HasPrefix(s.URL, "https:"),
	}
}

// person returns the token that has a secret, and refuses one that does not belong to a person.
func (s onServer) person(ctx context.Context, secret string) (ops.Token, error) {
	token, err := s.Identify(ctx, secret)
	if refusal, ok := errors.AsType[*ops.Problem](err); ok && refusal.Status == http.StatusUnauthorized {
		return token, stranger(refusal.Cause)
	}
	if err != nil {
		// The cause can name the database, and the caller is not known yet.
		s.Log.Error("cannot check a token", "error", err)
		return token, errors.New("the server cannot check tokens now; try again, or ask its admin to read its log")
	}
	if token.Scope != record.ScopePerson {
		return token, stranger(fmt.Sprintf("this token has the scope %s, and the page is for people", token.Scope))
	}
	return token, nil
}

func (s onServer) letIn(ctx context.Context, secret string) (project, session string, err error) {
	token, err := s.person(ctx, secret)
	return token.Project, secret, err
}

func (onServer) cookie(project string) string { return "seconder." + strings.ToLower(project) }

func (s onServer) open(ctx context.Context, project, secret string, _ bool) (*access, error) {
	token, err := s.person(ctx, secret)
	if err != nil {
		return nil, err
	}
	if err := server.Reaches(token, project); err != nil {
		return nil, stranger("this token is for another project")
	}
	session, err := s.Open(ctx, token, project)
	if err != nil {
		return nil, err
	}
	ready := func(ctx context.Context) (*record.Target, facts.Rules, error) {
		if err := session.Turn(ctx); err != nil {
			return nil, facts.Rules{}, err
		}
		tip, err := session.PolicyCommit(ctx)
		// The page that reports a failure still names the target.
		target := &record.Target{Remote: "the upstream", Branch: session.Settings().Target, Published: tip != ""}
		if err != nil {
			return target, facts.Rules{}, err
		}
		rules, err := session.Desk.Rules(ctx, tip)
		return target, rules, err
	}
	return &access{desk: session.Desk, reports: session.Reports, caller: session.Caller, ready: ready, close: session.Close}, nil
}
