// Package client carries a clone's operations to a team's server. Whatever goes wrong on the way is an
// error, and never a decision.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"seconder/internal/desk/ops"
)

// callTimeout is a little more than a server gives itself.
const callTimeout = 3 * time.Minute

// Client calls one server with one token.
type Client struct {
	URL     string
	Project string
	Secret  string
	// Vendor is the maker of the model that the caller runs, if that is known.
	Vendor string
}

// ErrUnreachable means that the server gave no answer, or said that it can give none now.
var ErrUnreachable = errors.New("nothing is admitted without the server")

var errBadURL = errors.New("a server is named by a URL with no password or query, such as https://seconder.example.com")

// CleanURL returns a server's address as it is stored. Unless plain is set, it refuses one that would expose the token.
func CleanURL(typed string, plain bool) (string, error) {
	u, err := url.Parse(strings.TrimSpace(typed))
	if err != nil {
		return "", errBadURL
	}
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	if !isWeb || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errBadURL
	}
	u.Host = strings.ToLower(u.Host)
	isLocal := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "http" && !plain && !isLocal {
		return "", fmt.Errorf("the token would go to %s unencrypted; use https, or --plain-http on a network that you trust", u.Host)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// Call makes one request.
func Call[In, Out any](ctx context.Context, c *Client, op ops.Op[In, Out], in In, pack []byte) (Out, error) {
	var out Out
	err := c.request(ctx, op.Route, in, &out, pack)
	return out, err
}

// request sends an input with an optional pack, and decodes the answer into out.
func (c *Client) request(ctx context.Context, route ops.Route, in, out any, pack []byte) error {
	body, err := json.Marshal(ops.Request[any]{Input: in, Pack: pack})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout+time.Duration(len(pack)>>16)*time.Second)
	defer cancel()
	answer, err := c.Post(ctx, route, bytes.NewReader(body))
	// A client that is only busy waits its turn for a while.
	for tries := 0; tries < 5 && statusOf(err) == http.StatusTooManyRequests; tries++ {
		time.Sleep(time.Second)
		answer, err = c.Post(ctx, route, bytes.NewReader(body))
	}
	if err != nil {
		return err
	}
	defer answer.Close()
	if err := decodeOutput(answer, out); err != nil {
		return fmt.Errorf("the answer from %s cannot be read (%s), and %w; check that the URL is a seconder server's",
			c.URL, err.Error(), ErrUnreachable)
	}
	return nil
}

// decodeOutput refuses an answer without an output, and leaves nothing in out of one that it cannot read whole.
func decodeOutput(answer io.Reader, out any) error {
	var response ops.Response[json.RawMessage]
	if err := json.NewDecoder(answer).Decode(&response); err != nil {
		return err
	}
	err := json.Unmarshal(response.Output, out)
	if err != nil {
		reflect.ValueOf(out).Elem().SetZero()
	}
	return err
}

// Post sends a body to a route, and returns the body of an answer that is no refusal.
func (c *Client) Post(ctx context.Context, route ops.Route, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+route.Path(url.PathEscape(c.Project)), body)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{
		"Authorization":  {"Bearer " + c.Secret},
		"Content-Type":   {"application/json"},
		ops.VendorHeader: {c.Vendor},
	}
	if route.Streams {
		req.Header.Set("Content-Type", ops.ExportType)
	}
	if req.ContentLength > 1<<20 || route.Streams {
		req.Header.Set("Expect", "100-continue") // A refusal then comes before the upload.
	}
	// A redirect could take the token elsewhere.
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := direct.Do(req)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, c.unreachable(err)
	}
	if res.StatusCode == http.StatusOK {
		return res.Body, nil
	}
	defer res.Body.Close()
	refusal := &ops.Problem{}
	if err := json.NewDecoder(io.LimitReader(res.Body, 1<<20)).Decode(refusal); err != nil {
		return nil, c.strangeAnswer(res.Status)
	}
	if refusal.Detail == "" {
		return nil, c.strangeAnswer(res.Status)
	}
	refusal.Status = res.StatusCode
	return nil, refusal
}

// unreachable explains a request that got no answer. It wraps only ErrUnreachable, and gives the cause as text.
func (c *Client) unreachable(err error) error {
	if doubt, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted (%s), and %w; "+
			"check the URL, or add its authority to this machine's, as with SSL_CERT_FILE", c.URL, doubt.Err.Error(), ErrUnreachable)
	}
	cause := fmt.Sprint(errors.Unwrap(err))
	return fmt.Errorf("cannot reach %s (%s), and %w; try again when it answers", c.URL, cause, ErrUnreachable)
}

func (c *Client) strangeAnswer(status string) error {
	return fmt.Errorf("%s answered %s, and %w; check that the URL is a seconder server's, and that it is no older than this client",
		c.URL, status, ErrUnreachable)
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*ops.Problem](err); ok {
		return refusal.Status
	}
	return 0
}

// AddProject implements ops.Admin.
func (c *Client) AddProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	return Call(ctx, c, ops.AddProject, p, nil)
}

// SetProject implements ops.Admin.
func (c *Client) SetProject(ctx context.Context, p ops.Project) (ops.Project, error) {
	return Call(ctx, &Client{URL: c.URL, Secret: c.Secret, Project: p.Name}, ops.SetSettings, p, nil)
}

// Projects implements ops.Admin.
func (c *Client) Projects(ctx context.Context) ([]ops.Project, error) {
	return Call(ctx, c, ops.Projects, ops.None{}, nil)
}

// CreateToken implements ops.Admin.
func (c *Client) CreateToken(ctx context.Context, t ops.Token) (ops.Token, error) {
	return Call(ctx, c, ops.CreateToken, t, nil)
}

// Tokens implements ops.Admin.
func (c *Client) Tokens(ctx context.Context) ([]ops.Token, error) {
	return Call(ctx, c, ops.Tokens, ops.None{}, nil)
}

// RevokeToken implements ops.Admin.
func (c *Client) RevokeToken(ctx context.Context, id string) (ops.Token, error) {
	return Call(ctx, c, ops.RevokeToken, ops.ID{ID: id}, nil)
}
