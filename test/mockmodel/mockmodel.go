// Package mockmodel stands in, on loopback, for the model APIs that agent CLIs speak:
// Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini. It is for tests.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Step is what the model does next. The first field that is set, from the top, decides.
type Step struct {
	// Status is an HTTP error, with Text as its message.
	Status int
	// Shell is a command for the CLI's shell tool, which is called even if it was not offered.
	Shell string
	// Tool is called with Args, even if it was not offered.
	Tool string
	Args map[string]string
	// Text is the final answer. A JSON object goes through Claude's StructuredOutput tool where that is offered.
	Text string
}

// Server is a running mock. It refuses to act as a proxy, so naming it as one keeps a CLI off the network.
type Server struct {
	*httptest.Server
	script func(Request) Step

	mu       sync.Mutex
	requests []Request
}

// Start serves until Close. Script answers each request, one at a time.
func Start(script func(Request) Step) *Server {
	s := &Server{script: script}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Requests returns what was asked so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) next(request Request) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return s.script(request)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	speak := dialectOf(r.URL.Path)
	if speak == nil || r.Method != http.MethodPost || r.URL.IsAbs() {
		fail(w, http.StatusNotFound, "not mocked")
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	request, err := readRequest(body)
	if err != nil {
		fail(w, http.StatusBadRequest, err.Error())
		return
	}
	step := s.next(request)
	if step.Status != 0 {
		fail(w, step.Status, step.Text)
		return
	}
	events := speak(request, step)
	if strings.HasSuffix(r.URL.Path, ":generateContent") {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, events[0].data)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e.name != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", e.name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", e.data)
	}
}

// fail answers in a form that is an error in all four dialects.
func fail(w http.ResponseWriter, status int, message string) {
	kind, word := "api_error", "INTERNAL"
	switch status {
	case http.StatusUnauthorized:
		kind, word = "authentication_error", "UNAUTHENTICATED"
	case http.StatusTooManyRequests:
		kind, word = "rate_limit_error", "RESOURCE_EXHAUSTED"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"code":%d,"status":%q,"message":%s}}`, kind, status, word, encode(message))
}

func encode[T string | map[string]string](value T) string {
	text, _ := json.Marshal(value) // Neither type can fail.
	return string(text)
}
