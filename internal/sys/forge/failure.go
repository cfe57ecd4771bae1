package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

// failure is an answer that is no success. message is in the forge's own words.
type failure struct {
	status                   int
	request, message, advice string
}

func (f *failure) Error() string {
	return fmt.Sprintf("the forge answered %s with %d (%s)%s", f.request, f.status, f.message, f.advice)
}

func statusOf(err error) int {
	if f, is := errors.AsType[*failure](err); is {
		return f.status
	}
	return 0
}

// says reports whether the forge failed with this status and one of these phrases, which are in lower case.
func says(err error, status int, phrases ...string) bool {
	f, is := errors.AsType[*failure](err)
	if !is || f.status != status {
		return false
	}
	for _, phrase := range phrases {
		if strings.Contains(strings.ToLower(f.message), phrase) {
			return true
		}
	}
	return false
}

// gone marks the 404 of a request for one pull request or comment.
func gone(err error) error {
	if statusOf(err) == http.StatusNotFound {
		return fmt.Errorf("%w: %w", ErrGone, err)
	}
	return err
}

func (c *client) failed(request *http.Request, response *http.Response, message string) error {
	status := response.StatusCode
	if limited := c.noteLimit(response, message); limited != nil {
		return limited
	}
	f := &failure{
		status:  status,
		request: request.Method + " " + request.URL.Path,
		message: cmp.Or(message, http.StatusText(status)),
	}
	switch {
	case status/100 == 3:
		f.advice = "; the repository or the site has moved, so correct its name or url under forges"
	case status == http.StatusUnauthorized:
		f.advice = fmt.Sprintf("; %s is wrong or has expired, so replace it", c.who)
	case status == http.StatusForbidden:
		needed := cmp.Or(OneLine(response.Header.Get("X-Accepted-GitHub-Permissions")), c.grants)
		f.advice = fmt.Sprintf("; grant %s %s", c.who, needed)
	case status == http.StatusNotFound:
		f.advice = fmt.Sprintf("; check the name and url under forges, and give %s access to %s, with %s",
			c.who, c.repository, c.grants)
	}
	return f
}

// messageIn reads an error's body, whose details are objects or strings. It is empty for a proxy's page.
func messageIn(body []byte) string {
	var e struct {
		Message string
		Errors  []json.RawMessage
	}
	_ = json.Unmarshal(body, &e)
	for _, raw := range e.Errors {
		var detail struct{ Message, Field, Code string }
		if json.Unmarshal(raw, &detail) != nil {
			_ = json.Unmarshal(raw, &detail.Message)
		}
		e.Message += ": " + cmp.Or(detail.Message, detail.Field+" "+detail.Code)
	}
	return e.Message
}

// redact makes a forge's words fit for an error. It cuts last, so that no part of a token is left.
func redact(text, secret string) string {
	return fmt.Sprintf("%.500s", OneLine(strings.ReplaceAll(text, secret, "[token]")))
}

// OneLine keeps of a text what can be printed, with single spaces between its words.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
