package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

// largestAnswer is well above a page of the longest comments.
const largestAnswer = 64 << 20

// credential gives the token for a request. Given one that the forge has refused, it returns another if it can.
type credential interface {
	token(ctx context.Context, refused string) (string, error)
}

type token string

func (t token) token(context.Context, string) (string, error) { return string(t), nil }

// client makes the requests that both forges take.
type client struct {
	http             http.Client
	base, repository string
	credential       credential
	// who names the credential in errors, and grants says what it needs.
	who, grants string
	cache       cache
	writes      *rate.Limiter

	mu    sync.Mutex
	limit limit
}

// answer is a response that succeeded, in the form that the cache keeps.
type answer struct {
	ETag string          `json:"etag"`
	Next string          `json:"next,omitempty"`
	Body json.RawMessage `json:"body"`
}

// at is the address of a path under the repository.
func (c *client) at(format string, args ...any) string {
	return c.base + "/repos/" + c.repository + fmt.Sprintf(format, args...)
}

func (c *client) get(ctx context.Context, address string, into any) error {
	return c.call(ctx, http.MethodGet, address, nil, into)
}

func (c *client) call(ctx context.Context, method, address string, body, into any) error {
	a, err := c.ask(ctx, method, address, body)
	if err != nil {
		return err
	}
	if into == nil {
		return nil
	}
	return c.decode(a, into)
}

func (c *client) decode(a answer, into any) error {
	if err := json.Unmarshal(a.Body, into); err != nil {
		return fmt.Errorf("%s does not answer as a forge's API does; "+
			"check its url and kind under forges (GitHub Enterprise's ends in /api/v3): %w", c.base, err)
	}
	return nil
}

// ask makes a request with the client's credential.
func (c *client) ask(ctx context.Context, method, address string, body any) (answer, error) {
	if err := c.limited(); err != nil {
		return answer{}, err
	}
	if method != http.MethodGet {
		if err := c.writes.Wait(ctx); err != nil {
			return answer{}, err
		}
	}
	secret, err := c.credential.token(ctx, "")
	if err != nil {
		return answer{}, err
	}
	a, err := c.send(ctx, secret, method, address, body)
	if statusOf(err) != http.StatusUnauthorized {
		return a, err
	}
	refusal := err
	fresh, err := c.credential.token(ctx, secret)
	if err != nil {
		return answer{}, err
	}
	if fresh == secret {
		return a, refusal
	}
	return c.send(ctx, fresh, method, address, body)
}

// send makes one request. Nothing comes from the cache unless the forge says that it still holds.
func (c *client) send(ctx context.Context, secret, method, address string, body any) (answer, error) {
	if err := c.limited(); err != nil {
		return answer{}, err
	}
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // Only plain values are given.
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return answer{}, err
	}
	request.Header = http.Header{
		"Authorization":        {"Bearer " + secret},
		"User-Agent":           {"seconder"},
		"Content-Type":         {"application/json"},
		"Accept":               {"application/vnd.github+json, application/json"},
		"X-Github-Api-Version": {"2022-11-28"},
	}
	var kept answer
	if method == http.MethodGet && c.cache.read(address, &kept) {
		request.Header.Set("If-None-Match", kept.ETag)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, unanswered(ctx, err, secret)
	}
	defer response.Body.Close()
	content, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return answer{}, unanswered(ctx, err, secret)
	}
	if response.StatusCode == http.StatusNotModified && kept.ETag != "" {
		return kept, nil
	}
	if response.StatusCode/100 != 2 {
		return answer{}, c.failed(request, response, redact(messageIn(content), secret))
	}
	a := answer{ETag: response.Header.Get("ETag"), Next: nextLink(response.Header), Body: content}
	if method == http.MethodGet && a.ETag != "" {
		c.cache.write(address, a)
	}
	return a, nil
}

// unanswered explains a request that got no whole answer. It wraps nothing, since the cause may hold the token.
func unanswered(ctx context.Context, err error, secret string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("no answer from the forge: %s", redact(err.Error(), secret))
}

// followRedirect keeps the token on its host. It does not let a write become a GET, whose 200 would pass for the write's success.
func followRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	sameSite := next.URL.Host == first.URL.Host && next.URL.Scheme == first.URL.Scheme
	if next.Method != first.Method || !sameSite || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

func nextLink(h http.Header) string {
	for link := range strings.SplitSeq(strings.Join(h.Values("Link"), ","), "<") {
		if address, relation, _ := strings.Cut(link, ">"); strings.Contains(relation, `rel="next"`) {
			return address
		}
	}
	return ""
}

// pages reads every page of a list, size items at a time. items finds them in a page.
func pages[Page, Item any](ctx context.Context, c *client, address string, size int, items func(Page) []Item) ([]Item, error) {
	var all []Item
	at, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	for number := 1; number <= 1000; number++ {
		var page Page
		a, err := c.ask(ctx, http.MethodGet, at.String(), nil)
		if err != nil {
			return nil, err
		}
		if err := c.decode(a, &page); err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		next, err := url.Parse(a.Next)
		if err != nil {
			return nil, errors.New("the forge's link to a next page is no address")
		}
		switch {
		case a.Next != "":
			// Only the query is taken, since a forge behind a proxy can name another host, which must not get the token.
			at.RawQuery = next.RawQuery
		case len(items(page)) >= size:
			// A full page keeps its ETag when the list grows, so a kept answer cannot show that it is still the last.
			query := at.Query()
			query.Set("page", strconv.Itoa(number+1))
			at.RawQuery = query.Encode()
		default:
			return all, nil
		}
	}
	return nil, fmt.Errorf("the forge's list %s does not end", at.Path)
}

// list is pages for an answer that is a plain array.
func list[Item any](ctx context.Context, c *client, address string, size int) ([]Item, error) {
	return pages(ctx, c, address, size, func(page []Item) []Item { return page })
}
