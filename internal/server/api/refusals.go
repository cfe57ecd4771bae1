package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// problem is [explain] for a handler's result, which may be nil.
func problem(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return explain(ctx, err)
}

// explain gives an error its status, and notes the request's first error for the log.
func explain(ctx context.Context, err error) *ops.Problem {
	n := noteOf(ctx)
	p, typed := errors.AsType[*ops.Problem](err)
	switch {
	case typed:
	case desk.IsFault(err):
		n.cause = err // It can name the database, so only the log gets it.
		p = refusal(http.StatusServiceUnavailable,
			"the server cannot use its database, so nothing is admitted; try again, and if this goes on tell its admin")
	case errors.Is(err, context.DeadlineExceeded):
		p = refusal(http.StatusServiceUnavailable,
			"the server gave this up after %s; try again, with a smaller change if you can", callTimeout)
	default:
		// The desk's refusals are for the caller to act on.
		p = &ops.Problem{Status: http.StatusUnprocessableEntity, Detail: err.Error()}
	}
	if n.cause == nil {
		n.cause = p
	}
	return p
}

func refusal(status int, format string, args ...any) *ops.Problem {
	return &ops.Problem{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func tooLarge(limit int64) error {
	return refusal(http.StatusRequestEntityTooLarge,
		"the request is over this route's limit of %d MiB, and nothing was stored; send less at once", limit>>20)
}

// forbidden says what a route does in the words of its summary, up to the semicolon.
func forbidden(route ops.Route, token ops.Token) error {
	action, _, _ := strings.Cut(route.Summary, ";")
	scopes := route.May.Scopes()
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	cure := "ask the server's admin for one"
	if len(scopes) <= 2 && slices.Contains(scopes, record.ScopePerson) {
		cure = "have a person run it in a terminal of their own, and give their token when it is asked for"
	}
	return refusal(http.StatusForbidden, "this %s token cannot %s, which takes one with the scope %s; %s",
		token.Scope, strings.ToLower(action), strings.Join(names, " or "), cure)
}

// unreadable rewords huma's refusal of a body, which would name no cause and would repeat all of the body.
func unreadable(hc huma.Context, _ string, answer any) (any, error) {
	model, ok := answer.(*huma.ErrorModel)
	if !ok {
		return answer, nil
	}
	cause := model.Detail
	if len(model.Errors) > 0 {
		cause = model.Errors[0].Message
	}
	reworded := refusal(model.Status,
		"the request cannot be read (%.200s), and nothing was stored; send JSON as /openapi.json describes it", cause)
	return explain(hc.Context(), reworded), nil
}

// refuse writes a refusal for a request whose body may not have been read.
func refuse(w http.ResponseWriter, r *http.Request, p *ops.Problem) {
	text, _ := json.Marshal(p) // Strings and a number always encode.
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.Header().Set("Connection", "close")
	if p.Status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(p.Status)
	if _, err := w.Write(text); err != nil {
		return
	}
	// Closing on a caller who is still sending would take the refusal with it, so the caller gets a moment to read it.
	control := http.NewResponseController(w)
	if err := control.Flush(); err != nil {
		return
	}
	if err := control.SetReadDeadline(time.Now().Add(time.Second)); err != nil {
		return
	}
	_, _ = io.CopyN(io.Discard, r.Body, 4*smallBody)
}

// answerWith refuses a request with an error, and returns the status.
func answerWith(ctx context.Context, w http.ResponseWriter, r *http.Request, err error) int {
	p := explain(ctx, err)
	refuse(w, r, p)
	return p.Status
}
