package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// failure is an answer that is no success. message is the forge's own.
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
	if f, is := errors.AsType[*failure](err); is && f.status == status {
		for _, phrase := range phrases {
			if strings.Contains(strings.ToLower(f.message), phrase) {
				return true
			}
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
	f := &failure{status: status, request: request.Method + " " + request.URL.Path, message: cmp.Or(message, http.StatusText(status))}
	switch {
	case status/100 == 3:
		f.advice = "; the repository or the site has moved, so correct its name or url under forges"
	case status == http.StatusUnauthorized:
		f.advice = fmt.Sprintf("; %s is wrong or has expired, so replace it", c.who)
	case status == http.StatusForbidden:
		f.advice = fmt.Sprintf("; grant %s %s", c.who, cmp.Or(OneLine(response.Header.Get("X-Accepted-GitHub-Permissions")), c.grants))
	case status == http.StatusNotFound:
		f.advice = fmt.Sprintf("; check the name and url under forges, and give %s access to %s, with %s", c.who, c.repository, c.grants)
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

// limit is the last rate limit that was met. It is kept on disk, so that a run from cron heeds it too.
type limit struct {
	Until time.Time     `json:"until"`
	Rest  time.Duration `json:"rest"`
}

const limitKey = "limit"

func (c *client) limited() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limit.Until.IsZero() {
		c.cache.read(limitKey, &c.limit)
	}
	if time.Now().Before(c.limit.Until) {
		return &Limited{Until: c.limit.Until}
	}
	return nil
}

// noteLimit returns nil for an answer that is no rate limit. A 403 can also be a missing permission.
func (c *client) noteLimit(response *http.Response, message string) *Limited {
	h := response.Header
	after, _ := strconv.Atoi(h.Get("Retry-After"))
	reset, _ := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	spent := h.Get("X-RateLimit-Remaining") == "0"
	signs := after > 0 || spent || strings.Contains(strings.ToLower(message), "rate limit")
	if response.StatusCode != http.StatusTooManyRequests && (response.StatusCode != http.StatusForbidden || !signs) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	rest := time.Minute
	switch untilReset := time.Until(time.Unix(reset, 0)); {
	case after > 0:
		rest = time.Duration(min(after, 3600)) * time.Second
	case spent && untilReset > 0:
		rest = untilReset
	case time.Since(c.limit.Until) < 10*time.Minute:
		rest = max(rest, 2*c.limit.Rest)
	}
	// No limit lasts over an hour, so a wrong clock or header cannot stop the drive for longer.
	rest = min(rest, time.Hour)
	c.limit = limit{Until: time.Now().Add(rest), Rest: rest}
	c.cache.write(limitKey, c.limit)
	return &Limited{Until: c.limit.Until}
}
