package forge

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/time/rate"

	"seconder/internal/sys/config"
)

// Open returns the forge that an entry of the user configuration names. It makes no request.
func Open(entry config.Forge) (Forge, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("no folder to keep the forge's answers in: %w", err)
	}
	host := Host{Client: http.DefaultClient, Getenv: os.Getenv, Cache: filepath.Join(cache, "seconder", "forge")}
	return host.Open(entry)
}

// Host is what an adapter takes from the machine that it runs on.
type Host struct {
	Client *http.Client
	Getenv func(string) string
	// Cache is a folder, which is made when it is needed.
	Cache string
}

// Open returns the forge that an entry names.
func (h Host) Open(entry config.Forge) (Forge, error) {
	c := &client{
		http:       *h.Client,
		base:       cmp.Or(entry.URL, "https://api.github.com"),
		repository: entry.Repository,
		writes:     rate.NewLimiter(rate.Every(time.Second), 1),
	}
	c.http.CheckRedirect, c.http.Timeout = followRedirect, 30*time.Second
	if entry.AppID != 0 {
		return openApp(c, entry, h.Cache)
	}
	secret := config.CleanSecret(h.Getenv(entry.TokenEnv))
	if secret == "" {
		return nil, fmt.Errorf("%s is not set; put a token for %s in it", entry.TokenEnv, entry.Repository)
	}
	if strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return nil, fmt.Errorf("%s holds a space or another character that no token has; put only the token in it", entry.TokenEnv)
	}
	c.credential, c.who = token(secret), "the token in "+entry.TokenEnv
	c.cache = openCache(h.Cache, c.base, secret)
	if entry.Kind == config.Gitea {
		c.base = strings.TrimSuffix(c.base, "/api/v1") + "/api/v1"
		c.grants = giteaGrants
		c.writes = rate.NewLimiter(rate.Inf, 0)
		return gitea{repo{c}}, nil
	}
	c.grants = githubGrants
	return &github{repo: repo{c}, inActions: h.Getenv("GITHUB_ACTIONS") == "true"}, nil
}
