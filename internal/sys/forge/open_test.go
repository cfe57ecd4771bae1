package forge_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seconder/internal/sys/forge"
	"seconder/test/forges"
)

func TestOpenOnLoopbackWithADamagedCache(t *testing.T) {
	g, home := forges.NewGitHub(t).Listen(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv(forges.TokenEnv, "\ufeff"+g.Token()+"\r\n")
	self := func() string { return must(must(forge.Open(g.Entry())).Self(t.Context())).Login }
	equal(t, "self, twice", []any{self(), self(), g.Spent()}, []any{forges.DriveUser, forges.DriveUser, 1})
	files := must(filepath.Glob(filepath.Join(must(os.UserCacheDir()), "seconder", "forge", "*")))
	equal(t, "entries and their mode", []any{len(files), must(os.Stat(files[0])).Mode()}, []any{1, os.FileMode(0o600)})
	equal(t, "the token is on disk", strings.Contains(files[0]+string(must(os.ReadFile(files[0]))), g.Token()), false)
	ok(t, os.Truncate(files[0], 20))
	equal(t, "self", self(), forges.DriveUser)
}

func TestErrorsSayWhatToDoAndHoldNoToken(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		_, err := host(t, g.Client(), " ").Open(g.Entry())
		mentions(t, err, "FORGE_TOKEN is not set")
		_, err = host(t, g.Client(), "Bearer "+g.Token()).Open(g.Entry())
		mentions(t, err, "only the token")
		for want, fault := range map[string]forges.Fault{
			"FORGE_TOKEN is wrong or has expired":           {Status: 401, Message: "Bad credentials: \x1b" + g.Token()},
			"grant the token in FORGE_TOKEN statuses=write": {Status: 403, Message: "Resource not accessible", Header: http.Header{"X-Accepted-Github-Permissions": {"statuses=write"}}},
			"access to acme/shop, with write access":        {Status: 404},
			"/api/v3":                                       {Status: 200},
			"no answer":                                     {Lost: true},
		} {
			end := g.Fail(fault)
			_, err := g.Forge().Pulls(t.Context())
			mentions(t, err, want)
			equal(t, "a token or an escape in "+err.Error(), strings.Contains(err.Error(), g.Token()) || strings.Contains(err.Error(), "\x1b"), false)
			end()
		}
	})
}

func TestAnAppRenewsItsToken(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		f := g.UseApp().Forge()
		for range 3 {
			equal(t, "self", must(f.Self(t.Context())).Login, forges.AppUser)
			time.Sleep(40 * time.Minute)
		}
		equal(t, "tokens, refusals", []int{count(g, "access_tokens"), count(g, " 401")}, []int{2, 0})
		g.RevokeTokens()
		must(f.Pulls(t.Context()))
		equal(t, "tokens, refusals", []int{count(g, "access_tokens"), count(g, " 401")}, []int{3, 1})
	})
}

func TestAnAppThatIsSetUpWrongly(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		h, entry := host(t, g.Client(), ""), g.UseApp().Entry()
		key := must(os.ReadFile(entry.AppKey))
		ok(t, os.WriteFile(entry.AppKey, []byte("\ufeff"+strings.ReplaceAll(string(key), "\n", "\r\n")), 0o600))
		must(must(h.Open(entry)).Self(t.Context()))
		entry.Repository = "acme/other"
		_, err := must(h.Open(entry)).Self(t.Context())
		mentions(t, err, "is not installed on acme/other")
		entry.AppID++
		_, err = must(h.Open(entry)).Self(t.Context())
		mentions(t, err, "check app_id")
		ok(t, os.WriteFile(entry.AppKey, key[:200], 0o600))
		_, err = h.Open(entry)
		mentions(t, err, entry.AppKey, "no RSA private key")
	})
}

func TestAnInstallationsTokenIsKnownOnlyInActions(t *testing.T) {
	onGitHub(t, func(t *testing.T, g *forges.GitHub) {
		g.DriveAs("github-actions[bot]")
		_, err := g.Forge().Self(t.Context())
		mentions(t, err, "app_id and app_key")
		h := host(t, g.Client(), "")
		h.Getenv = func(name string) string {
			return map[string]string{forges.TokenEnv: g.Token(), "GITHUB_ACTIONS": "true"}[name]
		}
		equal(t, "self", must(must(h.Open(g.Entry())).Self(t.Context())).Login, "github-actions[bot]")
	})
}
