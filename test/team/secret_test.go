package team_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"seconder/test/world"
)

func TestALoggedInCloneSendsItsServerNoSecret(t *testing.T) {
	t.Parallel()
	key := "ghp" + "_" + "R7mQ2xVb9LcT4wZn8KpY" + "3sHd6JfG1aUe5oXi"
	w := world.New(t)
	claude := w.Start(world.Options{NoInit: true})
	s := w.Serve("")
	s.Guard()
	behind, err := url.Parse(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(behind)
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(key)) || bytes.Contains(body, []byte(`"pack":`)) {
			t.Errorf("%s got the secret, or a pack", r.URL.Path)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(out, r)
	}))
	defer front.Close()
	s.URL = front.URL
	author := s.Login(claude, "first", "author")

	author.Commit(world.Files{"fee.go": "package shop\n\nfunc Fee(total, n int) int {\n\treturn total / n\n}\n"})
	author.Run("seconder", "review", "--summary", "ran with "+key).Fails().Says("secret-found")
	author.Commit(world.Files{"cfg.py": "TOKEN = '" + key + "'\n"})
	for _, command := range [][]string{{"status"}, {"review"}, {"review", "HEAD~1..HEAD"}, {"land"}, {"show"}} {
		author.Run("seconder", command...).Fails().Says("secret-found")
	}
	author.Push().Fails().Says("secret-found")
}
