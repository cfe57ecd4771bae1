package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"seconder/internal/clone/client"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
)

func TestCleanURL(t *testing.T) {
	for typed, want := range map[string]string{
		" HTTP://LocalHost:7413/\r\n":     "http://localhost:7413",
		"http://[::1]:7413":               "http://[::1]:7413",
		"https://Example.com/Seconder/":   "https://example.com/Seconder",
		"http://example.com":              "",
		"http://localhost.example.com":    "",
		"https://user:secret@example.com": "",
		"https://example.com/?token=1":    "",
		"https://example.com/#top":        "",
		"example.com:7413":                "",
	} {
		if got, err := client.CleanURL(typed, false); got != want || (err == nil) == (want == "") {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestAnAnswerThatIsNoDecisionAdmitsNothing(t *testing.T) {
	const admitted = `{"output": {"admitted": true, "state": "approved"}}`
	for name, answer := range map[string]struct {
		status int
		body   string
	}{
		"a sign-in page":      {http.StatusOK, "<html>"},
		"nothing":             {http.StatusOK, ""},
		"no output":           {http.StatusOK, `{"admitted": true}`},
		"half a decision":     {http.StatusOK, admitted[:30]},
		"a field of bad type": {http.StatusOK, `{"output": {"admitted": true, "reasons": 1}}`},
		"a proxy's failure":   {http.StatusBadGateway, admitted},
		"a redirect":          {http.StatusTemporaryRedirect, ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("the token followed a redirect")
				return
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(answer.status)
			fmt.Fprint(w, answer.body)
		}))
		d, err := client.Call(t.Context(), &client.Client{URL: server.URL, Project: "shop"}, ops.Decide, record.Proposal{}, nil)
		if server.Close(); d.Admitted || !errors.Is(err, client.ErrUnreachable) {
			t.Errorf("%s gives %+v, %v", name, d, err)
		}
	}
}
