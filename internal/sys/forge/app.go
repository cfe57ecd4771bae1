package forge

import (
	"bytes"
	"context"
	"crypto/rsa"
	"fmt"
	"net/http"
	"os"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"seconder/internal/sys/config"
)

// app is a GitHub App's credential. Its tokens open one repository, and are never stored.
type app struct {
	*client
	id  int64
	key *rsa.PrivateKey

	renewing sync.Mutex
	current  string
	renewAt  time.Time
}

func openApp(c *client, entry config.Forge, cacheDir string) (Forge, error) {
	pem, err := os.ReadFile(entry.AppKey)
	if err != nil {
		return nil, fmt.Errorf("cannot read the app_key of %s: %w", entry.Repository, err)
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(bytes.TrimPrefix(pem, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s holds no RSA private key; "+
			"generate one on the App's settings page, and keep the file as it comes", entry.AppKey)
	}
	a := &app{client: c, id: entry.AppID, key: key}
	c.credential = a
	c.who = fmt.Sprint("the App ", a.id)
	c.grants = githubGrants
	// The entries belong to the installation, and so outlast each hour's token.
	c.cache = openCache(cacheDir, c.base, fmt.Sprintf("app %d on %s", a.id, entry.Repository))
	return &github{repo: repo{c}, app: a}, nil
}

// signed makes a request as the App itself. Its times allow for a clock that is a minute off.
func (a *app) signed(ctx context.Context, method, address string, body, into any) error {
	now := time.Now()
	claims := jwt.RegisteredClaims{
		Issuer:    strconv.FormatInt(a.id, 10),
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(9 * time.Minute)),
	}
	secret, err := jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(a.key)
	if err != nil {
		return fmt.Errorf("cannot sign with the key of %s: %w", a.who, err)
	}
	got, err := a.send(ctx, secret, method, address, body)
	switch statusOf(err) {
	case http.StatusUnauthorized:
		return fmt.Errorf("GitHub does not accept the key of %s; check app_id, app_key and this machine's clock", a.who)
	case http.StatusNotFound:
		return fmt.Errorf("%s is not installed on %s at %s; install it there, with %s", a.who, a.repository, a.base, a.grants)
	}
	if err != nil {
		return err
	}
	return a.decode(got, into)
}

func (a *app) slug(ctx context.Context) (string, error) {
	var about struct{ Slug string }
	err := a.signed(ctx, http.MethodGet, a.base+"/app", nil, &about)
	return about.Slug, err
}

func (a *app) token(ctx context.Context, refused string) (string, error) {
	a.renewing.Lock()
	defer a.renewing.Unlock()
	if a.current != refused && time.Now().Before(a.renewAt) {
		return a.current, nil
	}
	var installation struct{ ID int64 }
	if err := a.signed(ctx, http.MethodGet, a.at("/installation"), nil, &installation); err != nil {
		return "", err
	}
	var made struct{ Token string }
	address := fmt.Sprintf("%s/app/installations/%d/access_tokens", a.base, installation.ID)
	scope := map[string][]string{"repositories": {path.Base(a.repository)}}
	if err := a.signed(ctx, http.MethodPost, address, scope, &made); err != nil {
		return "", err
	}
	// It lasts an hour by GitHub's clock, which need not agree with this one.
	a.current, a.renewAt = made.Token, time.Now().Add(55*time.Minute)
	return a.current, nil
}
