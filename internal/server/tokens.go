package server

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
)

// secretPrefix lets a scanner for leaked secrets know a token.
const secretPrefix = "seconder_"

const tokenColumns = "SELECT id, holder, scope, project, vendor, created, revoked FROM tokens " //nolint:gosec // It is a query.

func scanToken(row *sql.Rows) (ops.Token, error) {
	var token ops.Token
	var created, revoked int64
	if err := row.Scan(&token.ID, &token.Holder, &token.Scope, &token.Project, &token.Vendor, &created, &revoked); err != nil {
		return ops.Token{}, err
	}
	token.Created = time.UnixMilli(created).UTC()
	if revoked != 0 {
		token.Revoked = time.UnixMilli(revoked).UTC()
	}
	return token, nil
}

// cleanName puts a name in lower case, so that letter case never makes two identities of one.
func cleanName(what string, name *string) error {
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	*name = strings.ToLower(strings.TrimSpace(*name))
	if *name == "" || len(*name) > 64 || !strings.Contains(first, (*name)[:1]) || strings.Trim(*name, first+"._-") != "" {
		return fmt.Errorf("%.80q cannot name a %s; use up to 64 letters from a to z, digits, dots, dashes and underscores", *name, what)
	}
	return nil
}

// CreateToken returns a new token with its secret. A secret has 130 random bits, so a plain hash keeps it safe.
func (s *Server) CreateToken(ctx context.Context, token ops.Token) (ops.Token, error) {
	if err := cleanToken(&token); err != nil {
		return ops.Token{}, err
	}
	if token.Project != "" {
		if _, err := s.settings(ctx, "name", token.Project); err != nil {
			return ops.Token{}, err
		}
	}
	token.ID = "t" + randomID()[:8]
	token.Secret = secretPrefix + strings.ToLower(rand.Text())
	token.Created = time.Now().UTC().Truncate(time.Millisecond)
	token.Revoked = time.Time{}
	const insert = "INSERT INTO tokens (id, digest, holder, scope, project, vendor, created, revoked) " +
		"VALUES ($1, $2, $3, $4, $5, $6, $7, 0)"
	_, err := s.changes(ctx, insert,
		token.ID, digestOf(token.Secret), token.Holder, string(token.Scope), token.Project, token.Vendor, token.Created.UnixMilli())
	return token, err
}

// cleanToken puts the names of a token in lower case, and refuses a scope that does not fit its project.
func cleanToken(token *ops.Token) error {
	token.Scope = record.Scope(strings.ToLower(string(token.Scope)))
	token.Project = strings.ToLower(token.Project)
	if err := cleanName("holder", &token.Holder); err != nil {
		return err
	}
	if token.Vendor != "" {
		if err := cleanName("vendor", &token.Vendor); err != nil {
			return err
		}
	}
	if !slices.Contains(record.Scopes(), token.Scope) {
		return fmt.Errorf("%.40q is no scope; give --scope author, reviewer, lead, person, hook or admin", token.Scope)
	}
	if (token.Scope == record.ScopeAdmin) != (token.Project == "") {
		return errors.New("an admin's token is for every project, and any other is for one; " +
			"give --project NAME unless the scope is admin")
	}
	return nil
}

func digestOf(secret string) string { return string(record.DigestOf([]byte(secret))) }

// Tokens lists every token, oldest first.
func (s *Server) Tokens(ctx context.Context) ([]ops.Token, error) {
	return rows(ctx, s, scanToken, tokenColumns+"ORDER BY created, id")
}

// RevokeToken ends a token on every server at once. What it recorded stands.
func (s *Server) RevokeToken(ctx context.Context, id string) (ops.Token, error) {
	id = strings.ToLower(id)
	const revoke = "UPDATE tokens SET revoked = $1 WHERE id = $2 AND revoked = 0"
	if _, err := s.changes(ctx, revoke, time.Now().UnixMilli(), id); err != nil {
		return ops.Token{}, err
	}
	found, err := rows(ctx, s, scanToken, tokenColumns+"WHERE id = $1", id)
	// The id is not repeated, since it may be a secret that was given in its place.
	unknown := errors.New("there is no token with that id; take one from seconder token list")
	if err != nil {
		return ops.Token{}, errors.Join(err, unknown)
	}
	if len(found) == 0 {
		return ops.Token{}, unknown
	}
	return found[0], nil
}

// Identify returns the token that has a secret.
func (s *Server) Identify(ctx context.Context, secret string) (ops.Token, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return ops.Token{}, unauthorized("the request has no token of seconder's")
	}
	found, err := rows(ctx, s, scanToken, tokenColumns+"WHERE digest = $1", digestOf(secret))
	if err != nil {
		return ops.Token{}, err
	}
	if len(found) == 0 {
		return ops.Token{}, unauthorized("the server does not know this token")
	}
	if !found[0].Revoked.IsZero() {
		return ops.Token{}, unauthorized("this token was revoked")
	}
	return found[0], nil
}

func unauthorized(cause string) error {
	detail := cause + "; get one from the server's admin, and run seconder login URL"
	return &ops.Problem{Status: http.StatusUnauthorized, Cause: cause, Detail: detail}
}

// seatOf is all that the desk learns of a caller.
func callerOf(token ops.Token) record.Caller {
	caller := record.Caller{Kind: record.CallerProcess, User: token.Holder, Token: token.Scope}
	switch token.Scope {
	case record.ScopePerson:
		caller.Kind = record.CallerPerson
	case record.ScopeAuthor, record.ScopeReviewer, record.ScopeLead:
		caller.Kind, caller.Agent, caller.Vendor = record.CallerAgent, token.Holder, token.Vendor
	}
	return caller
}
