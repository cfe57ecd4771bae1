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

func scanToken(row *sql.Rows) (t ops.Token, err error) {
	var created, revoked int64
	err = row.Scan(&t.ID, &t.Holder, &t.Scope, &t.Project, &t.Vendor, &created, &revoked)
	if t.Created = time.UnixMilli(created).UTC(); revoked != 0 {
		t.Revoked = time.UnixMilli(revoked).UTC()
	}
	return t, err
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
func (t *Server) CreateToken(ctx context.Context, token ops.Token) (ops.Token, error) {
	token.Scope, token.Project = record.Scope(strings.ToLower(string(token.Scope))), strings.ToLower(token.Project)
	err := cleanName("holder", &token.Holder)
	if err == nil && token.Vendor != "" {
		err = cleanName("vendor", &token.Vendor)
	}
	switch {
	case err != nil:
	case !slices.Contains(record.Scopes(), token.Scope):
		err = fmt.Errorf("%.40q is no scope; give --scope author, reviewer, lead, person, hook or admin", token.Scope)
	case (token.Scope == record.ScopeAdmin) != (token.Project == ""):
		err = errors.New("an admin's token is for every project, and any other is for one; give --project NAME unless the scope is admin")
	case token.Project != "":
		_, err = t.settings(ctx, "name", token.Project)
	}
	if err != nil {
		return ops.Token{}, err
	}
	token.ID, token.Secret = "t"+randomID()[:8], secretPrefix+strings.ToLower(rand.Text())
	token.Created, token.Revoked = time.Now().UTC().Truncate(time.Millisecond), time.Time{}
	_, err = t.changes(ctx, "INSERT INTO tokens (id, digest, holder, scope, project, vendor, created, revoked) VALUES ($1, $2, $3, $4, $5, $6, $7, 0)",
		token.ID, string(record.DigestOf([]byte(token.Secret))), token.Holder, string(token.Scope), token.Project, token.Vendor, token.Created.UnixMilli())
	return token, err
}

// Tokens lists them, oldest first.
func (t *Server) Tokens(ctx context.Context) ([]ops.Token, error) {
	return rows(ctx, t, scanToken, tokenColumns+"ORDER BY created, id")
}

// RevokeToken ends a token on every server at once. What it recorded stands.
func (t *Server) RevokeToken(ctx context.Context, id string) (ops.Token, error) {
	id = strings.ToLower(id)
	if _, err := t.changes(ctx, "UPDATE tokens SET revoked = $1 WHERE id = $2 AND revoked = 0", time.Now().UnixMilli(), id); err != nil {
		return ops.Token{}, err
	}
	found, err := rows(ctx, t, scanToken, tokenColumns+"WHERE id = $1", id)
	if len(found) == 0 {
		// The id is not repeated, since it may be a secret that was given in its place.
		return ops.Token{}, errors.Join(err, errors.New("there is no token with that id; take one from seconder token list"))
	}
	return found[0], err
}

// Identify returns the token that has a secret.
func (t *Server) Identify(ctx context.Context, secret string) (ops.Token, error) {
	refuse := func(why string) (ops.Token, error) {
		return ops.Token{}, &ops.Problem{Status: http.StatusUnauthorized, Cause: why, Detail: why + "; get one from the server's admin, and run seconder login URL"}
	}
	if !strings.HasPrefix(secret, secretPrefix) {
		return refuse("the request has no token of seconder's")
	}
	switch found, err := rows(ctx, t, scanToken, tokenColumns+"WHERE digest = $1", string(record.DigestOf([]byte(secret)))); {
	case err != nil:
		return ops.Token{}, err
	case len(found) == 0:
		return refuse("the server does not know this token")
	case !found[0].Revoked.IsZero():
		return refuse("this token was revoked")
	default:
		return found[0], nil
	}
}

// seatOf is all that the desk learns of a caller.
func seatOf(token ops.Token) record.Caller {
	seat := record.Caller{Kind: record.CallerProcess, User: token.Holder, Token: token.Scope}
	switch token.Scope {
	case record.ScopePerson:
		seat.Kind = record.CallerPerson
	case record.ScopeAuthor, record.ScopeReviewer, record.ScopeLead:
		seat.Kind, seat.Agent, seat.Vendor = record.CallerAgent, token.Holder, token.Vendor
	}
	return seat
}
