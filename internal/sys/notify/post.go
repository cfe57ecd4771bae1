package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ErrSilent means that a channel gave no answer in time.
var ErrSilent = errors.New("no answer in time")

// Refusal is a service's answer that it did not take a request.
type Refusal struct {
	Status int
	Said   string
	// Wait is how long it asks to be left alone, or 0.
	Wait time.Duration
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("refused with status %d: %s", r.Status, r.Said), ": ")
}

// request is a POST of JSON.
type request struct {
	url    string
	header http.Header
	body   []byte
	// secrets are cut from whatever comes back.
	secrets []string
}

// secretURL is a request to an address that is a secret itself.
func secretURL(variable string) (request, error) {
	r := request{url: secret(variable)}
	address, err := url.Parse(r.url)
	if err != nil || !isWeb(address) {
		return r, fmt.Errorf("%s does not hold an http or https address", variable)
	}
	r.secrets = []string{r.url, address.Host, address.Hostname()}
	// An error page may repeat any part of it. The short parts are common words.
	for _, text := range []string{r.url, address.Path, address.EscapedPath()} {
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/?&=#:@", r) }) {
			if len(part) > len("https") {
				r.secrets = append(r.secrets, part)
			}
		}
	}
	if path := address.RequestURI(); path != "/" {
		r.secrets = append(r.secrets, path)
	}
	return r, nil
}

// isWeb reports whether an address is http or https, and names a host.
func isWeb(address *url.URL) bool {
	return address.Hostname() != "" && (address.Scheme == "https" || address.Scheme == "http")
}

// tell makes the words of a service fit for an error.
func (r request) tell(text string) string {
	for _, secret := range r.secrets {
		text = strings.NewReplacer(secret, "…", url.QueryEscape(secret), "…").Replace(text)
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " "))
}

// post returns the answer's body, also with a Refusal.
func (r request) post(ctx context.Context) ([]byte, error) {
	sent, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(r.body))
	if err != nil {
		return nil, r.failure(err)
	}
	if r.header != nil {
		sent.Header = r.header
	}
	sent.Header.Set("Content-Type", "application/json; charset=utf-8")
	sent.Header.Set("User-Agent", "seconder")
	// A redirect would turn the POST into a GET whose 200 means nothing, at an address that the user never named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	got, err := client.Do(sent)
	if err != nil {
		return nil, r.failure(err)
	}
	defer got.Body.Close()
	body, err := io.ReadAll(io.LimitReader(got.Body, 16<<20))
	if err != nil {
		return nil, r.failure(err)
	}
	if got.StatusCode/100 != 2 {
		return body, &Refusal{got.StatusCode, r.tell(string(body)), retryAfter(got.Header.Get("Retry-After"))}
	}
	return body, nil
}

// failure wraps nothing, since Go's own error holds the whole address.
func (r request) failure(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrSilent
	}
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	return errors.New(r.tell(err.Error()))
}

// longestWait keeps a mistaken answer from ending a channel for good.
const longestWait = 24 * time.Hour

func seconds(n int64) time.Duration {
	return time.Duration(min(max(n, 0), int64(longestWait/time.Second))) * time.Second
}

func retryAfter(value string) time.Duration {
	if then, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(then), 0), longestWait)
	}
	n, _ := strconv.ParseInt(value, 10, 64) // What is no number asks for no wait.
	return seconds(n)
}
