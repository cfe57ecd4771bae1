package api_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/server/api"
)

func TestABadPackIsRefused(t *testing.T) {
	s := plainSite(t)
	author := s.client("first", "author")
	_, another := s.change("tax.go", "package tax\n")
	p, pack := s.change("fee.go", fee)
	flipped := slices.Clone(pack)
	flipped[len(pack)/2] ^= 0xff

	unchanged := s.storesNothing()
	for _, bad := range [][]byte{[]byte("no pack"), flipped, pack[:len(pack)/2], pack[:len(pack)-1], []byte(s.git(p.Head+"\n", "pack-objects", "--stdout", "-q"))} {
		refused(t, author, ops.Submit, p, bad, denied, "corrupt or incomplete, and nothing was stored")
	}
	refused(t, author, ops.Submit, p, another, denied, "lacks the change's commits, and nothing was stored")
	refused(t, author, ops.Submit, p, nil, http.StatusConflict, "with a pack")
	for _, head := range []string{"HEAD", "--all", p.Head[:12]} {
		refused(t, author, ops.Submit, record.Proposal{Target: p.Target, Head: head}, pack, denied, "full object ids")
	}
	tree := strings.TrimSpace(s.git("", "rev-parse", "HEAD^{tree}"))
	refused(t, author, ops.Submit, record.Proposal{Target: p.Target, Head: tree}, pack, denied, "commit")
	call(t, author, ops.Decide, p, pack)
	unchanged()
	submit(t, author, p, pack)
}

func TestABrokenBodyIsRefused(t *testing.T) {
	s := plainSite(t)
	secret := s.client("first", "author").Secret
	defer s.storesNothing()()
	for body, says := range map[string]string{
		``:                                       "body is required",
		`{"input": {"title": "a fault`:           "unexpected end",
		`{"input": {"title": "a fault"}} {}`:     "after top-level value",
		`{"input": {"title": ["a fault"]}}`:      "input.title",
		`{"input": {"title": "a"}, "pack": "!"}`: "base64",
		strings.Repeat("[", 100_000):             "depth",
	} {
		status, answer := s.post(secret, ops.AddDefect.Route, body)
		if (status != denied && status != http.StatusBadRequest) || len(answer) > 600 || !strings.Contains(answer, says) || !strings.Contains(answer, "nothing was stored") {
			t.Errorf("%.40q: want a short refusal with %q, got %d %.700s", body, says, status, answer)
		}
	}
}

func TestSpellingsOfOneRequest(t *testing.T) {
	s := plainSite(t)
	secret := s.client("first", "author").Secret
	for name, r := range map[string]struct {
		body    string
		headers []string
	}{
		"a byte-order mark and CRLF": {"\ufeff{\r\n\"input\": {}\r\n}\r\n", nil},
		"a later client's field":     {`{"input": {"later": 1}}`, nil},
		"bearer in lower case":       {"{}", []string{"Authorization", "bearer " + secret}},
		"curl's content type":        {"{}", []string{"Content-Type", "application/x-www-form-urlencoded"}},
	} {
		if status, answer := s.post(secret, ops.Settings.Route, r.body, r.headers...); status != http.StatusOK {
			t.Errorf("%s: %d %s", name, status, answer)
		}
	}
	call(t, &client.Client{URL: s.url, Project: "Shop", Secret: secret}, ops.Settings, ops.None{}, nil)
}

// begin sends a request's headers and the first byte of its body, and returns a wait for the answer.
func (s *site) begin(secret, path string, length int) func() (int, string) {
	conn := must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
	s.t.Cleanup(func() { conn.Close() })
	check(conn.SetDeadline(time.Now().Add(time.Minute)))
	must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n{", path, secret, length))
	return func() (int, string) {
		res := must(http.ReadResponse(bufio.NewReader(conn), nil))
		defer res.Body.Close()
		return res.StatusCode, string(must(io.ReadAll(res.Body)))
	}
}

func TestALargeOrSlowRequestIsRefused(t *testing.T) {
	s := plainSite(t)
	author, foreign := s.client("first", "author"), s.token("first", "author", "mill").Secret
	submit := ops.Submit.Path("shop")
	defer s.storesNothing()()
	slow, idle := s.begin(author.Secret, submit, 100), s.begin("", "/absent", 100)
	// None of these bodies ever comes, so any answer but 408 shows that the server did not wait for it.
	for _, r := range []struct {
		secret, path   string
		length, status int
		says           string
	}{
		{author.Secret, submit, 200 << 20, http.StatusRequestEntityTooLarge, "limit of 130 MiB"},
		{author.Secret, ops.AddDefect.Path("shop"), 1<<20 + 1, http.StatusRequestEntityTooLarge, "limit of 1 MiB"},
		{"seconder_wrong", submit, 50 << 20, http.StatusUnauthorized, "does not know"},
		{foreign, submit, 50 << 20, http.StatusForbidden, "mill alone"},
	} {
		if status, answer := s.begin(r.secret, r.path, r.length)(); status != r.status || !strings.Contains(answer, r.says) {
			t.Errorf("want %d with %q, got %d %s", r.status, r.says, status, answer)
		}
	}
	unmeasured := io.MultiReader(bytes.NewReader(make([]byte, 1<<20+1)))
	if status, answer := s.request(http.MethodPost, ops.AddDefect.Path("shop"), unmeasured, "Authorization", "Bearer "+author.Secret); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a body of no stated length: %d %s", status, answer)
	}
	refused(t, author, ops.AddDefect, ops.NewDefect{Title: "a fault", Detail: strings.Repeat("x", 8<<20)}, nil, http.StatusRequestEntityTooLarge, "nothing was stored")
	if status, answer := slow(); status != http.StatusRequestTimeout || !strings.Contains(answer, "slower than") {
		t.Errorf("a slow body: %d %s", status, answer)
	}
	if status, answer := idle(); status != http.StatusNotFound {
		t.Errorf("a slow body for no route: %d %s", status, answer)
	}
}

func TestAFloodStopsOnlyItsToken(t *testing.T) {
	s := newSite(t, 0.001, api.Door{})
	flooder, other := s.client("first", "author"), s.client("second", "author")
	call(t, flooder, ops.WhoAmI, ops.None{}, nil)
	defer s.storesNothing()()
	for range 50 {
		if status, answer := s.post(flooder.Secret, ops.AddDefect.Route, `{"input": {"title": "a fault"}}`); status != http.StatusTooManyRequests || !strings.Contains(answer, "over its limit") {
			t.Fatalf("%d %s", status, answer)
		}
	}
	call(t, other, ops.Settings, ops.None{}, nil)
}

func TestOpenWaitsStopOnlyTheirToken(t *testing.T) {
	s := plainSite(t)
	flooder, other := s.client("first", "author"), s.client("second", "author")
	watch := ops.Watch{After: call(t, other, ops.Revision, ops.Watch{}, nil).Seq, Milliseconds: 25_000}
	ctx, cancel := context.WithCancel(t.Context())
	var waits sync.WaitGroup
	ended := make(chan error, 65)
	for range cap(ended) {
		waits.Go(func() {
			_, err := flooder.Post(ctx, ops.Revision.Route, strings.NewReader(text(ops.Request[ops.Watch]{Input: watch})))
			ended <- err
		})
	}
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "64 at once") {
		t.Errorf("the first of 65 waits ended with %v", err)
	}
	call(t, other, ops.Settings, ops.None{}, nil)
	cancel()
	waits.Wait()
}
