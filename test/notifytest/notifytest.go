// Package notifytest has working fakes of Slack, Telegram and a webhook's receiver, on loopback.
package notifytest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The secrets that the fakes accept. Each holds Mark, so that one search finds a leak of any.
//
//nolint:gosec // They are made up.
const (
	Mark          = "hush"
	SlackPath     = "/services/T000/B000/made-up-hush"
	SlackToken    = "made-up-slack-hush"
	WebhookPath   = "/pages/made-up-hush"
	WebhookSecret = "made-up-signing-hush"
	BotToken      = "7000:made-up-hush"
)

// Fault is how a service fails. The body repeats the request's address and credentials, as careless servers do.
type Fault struct {
	Status     int
	RetryAfter int
	// Hang never answers.
	Hang bool
}

// Service is what the fakes share.
type Service struct {
	URL string

	mu     sync.Mutex
	fault  Fault
	tries  int
	got    []string
	closed chan struct{}
}

func (s *Service) start(t testing.TB, handler http.HandlerFunc) {
	s.closed = make(chan struct{})
	server := httptest.NewUnstartedServer(handler)
	// A connection that is kept open would stop a fake clock.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(func() { close(s.closed); server.Close() })
	s.URL = server.URL
}

// Fail sets how messages are refused from now on. The zero Fault mends the service.
func (s *Service) Fail(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = f
}

// Got returns the messages that were taken, oldest first.
func (s *Service) Got() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.got)
}

// Tries counts the messages that were offered.
func (s *Service) Tries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tries
}

// take keeps a message, or returns the fault that is set.
func (s *Service) take(r *http.Request, text string) Fault {
	s.mu.Lock()
	f := s.fault
	if s.tries++; f == (Fault{}) {
		s.got = append(s.got, text)
	}
	s.mu.Unlock()
	if f.Hang {
		select {
		case <-r.Context().Done():
		case <-s.closed:
		}
		f.Status = http.StatusGatewayTimeout
	}
	return f
}

func (s *Service) accept(w http.ResponseWriter, r *http.Request, text, success string) {
	f := s.take(r, text)
	if f.Status == 0 {
		fmt.Fprint(w, success)
		return
	} else if f.RetryAfter > 0 {
		w.Header().Set("Retry-After", fmt.Sprint(f.RetryAfter))
	}
	w.Header().Set("Location", "/elsewhere")
	http.Error(w, "cannot serve "+r.Host+r.URL.Path+" "+r.Header.Get("Authorization"), f.Status)
}

// Slack has an incoming webhook at SlackPath, and a Web API under /api whose bot is in the channel C100.
func Slack(t testing.TB) *Service {
	s := &Service{}
	s.start(t, func(w http.ResponseWriter, r *http.Request) {
		var m struct{ Channel, Text string }
		malformed := json.NewDecoder(r.Body).Decode(&m) != nil || m.Text == "" || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json")
		switch api := r.URL.Path == "/api/chat.postMessage"; {
		case r.Method == http.MethodGet:
			fmt.Fprint(w, "ok") // It is where a redirect would lead.
		case malformed:
			http.Error(w, "invalid_payload", http.StatusBadRequest)
		case r.URL.Path == SlackPath:
			s.accept(w, r, m.Text, "ok")
		case !api:
			http.Error(w, "no_service", http.StatusNotFound)
		case r.Header.Get("Authorization") != "Bearer "+SlackToken:
			fmt.Fprint(w, `{"ok":false,"error":"invalid_auth"}`)
		case m.Channel != "C100":
			fmt.Fprint(w, `{"ok":false,"error":"channel_not_found"}`)
		default:
			s.accept(w, r, m.Text, `{"ok":true}`)
		}
	})
	return s
}

// Webhook takes bodies at WebhookPath that are signed with WebhookSecret.
func Webhook(t testing.TB) *Service {
	s := &Service{}
	s.start(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte(WebhookSecret))
		mac.Write(body)
		if r.URL.Path != WebhookPath || r.Header.Get("X-Seconder-Signature-256") != "sha256="+hex.EncodeToString(mac.Sum(nil)) {
			http.Error(w, "bad signature", http.StatusUnauthorized)
			return
		}
		s.accept(w, r, string(body), "")
	})
	return s
}
