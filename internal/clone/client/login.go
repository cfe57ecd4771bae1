package client

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/config"
)

// TokenVariable holds a token that is used in place of the stored one.
const TokenVariable = "SECONDER_TOKEN"

// Login ties a clone to a server. The token is not in it, but in the user's configuration folder.
// A hook's token lies beside the login, since the hook runs in whatever environment the git server has.
type Login struct {
	URL     string `json:"url"`
	Project string `json:"project"`
	// Remote is the clone's name for the project's upstream, and Target is as the server gave it at login.
	Remote    string `json:"remote"`
	Target    string `json:"target"`
	Published bool   `json:"published"`
	// Holder is the one to whom the stored token was issued.
	Holder string `json:"holder,omitempty"`
	// Credential names the token's file.
	Credential string `json:"credential"`
	// StoredOnly shuts out TokenVariable, which a hook can inherit from whoever pushes.
	StoredOnly bool `json:"-"`

	stateDir string
}

func loginFile(stateDir string) string { return filepath.Join(stateDir, "server.json") }

// LoadLogin returns nil for a clone that uses no server.
func LoadLogin(stateDir string) (*Login, error) {
	l, err := readLogin(stateDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; have a person run seconder login URL again", loginFile(stateDir), err)
	}
	return l, nil
}

func readLogin(stateDir string) (*Login, error) {
	text, err := os.ReadFile(loginFile(stateDir))
	if err != nil {
		return nil, err
	}
	l := Login{stateDir: stateDir}
	if err := json.Unmarshal(text, &l); err != nil {
		return nil, err
	}
	if l.URL == "" || l.Project == "" || l.Target == "" {
		return nil, errors.New("it names no server")
	}
	return &l, nil
}

func (l Login) secretFile() (string, error) {
	if l.Remote == record.Here {
		return filepath.Join(l.stateDir, "tokens", filepath.Base(l.Credential)), nil
	}
	path, err := config.Path()
	return filepath.Join(filepath.Dir(path), "tokens", filepath.Base(l.Credential)), err
}

// Storable refuses the token of a person or an admin, since agents can read what is stored.
func Storable(token ops.Token) error {
	if token.Scope == record.ScopePerson || token.Scope == record.ScopeAdmin {
		return fmt.Errorf("this token has the scope %s, and is never stored where an agent could read it; "+
			"log in with an author's or a reviewer's token, and give this one when a command asks for it", token.Scope)
	}
	return nil
}

// Save stores the login with its token, in place of an earlier one.
func (l Login) Save(stateDir, secret string) error {
	was, _ := LoadLogin(stateDir)
	l.Credential, l.stateDir = strings.ToLower(rand.Text()), stateDir
	file, err := l.secretFile()
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.MkdirAll(stateDir, 0o777)); err != nil {
		return err
	}
	if err := renameio.WriteFile(file, []byte(secret+"\n"), 0o600); err != nil {
		return err
	}
	text, _ := json.MarshalIndent(l, "", "  ") // Strings and a bool always encode.
	if err := renameio.WriteFile(loginFile(stateDir), append(text, '\n'), 0o644); err != nil {
		return err
	}
	if was == nil {
		return nil
	}
	return was.forget()
}

func (l Login) forget() error {
	file, err := l.secretFile()
	if err != nil {
		return err
	}
	if l.Credential == "" {
		return nil
	}
	return os.RemoveAll(file)
}

// Logout unties the clone, and removes its token.
func Logout(stateDir string) error {
	if l, _ := LoadLogin(stateDir); l != nil {
		if err := l.forget(); err != nil {
			return err
		}
	}
	return os.Remove(loginFile(stateDir))
}

func (l Login) secret() (string, error) {
	if secret := config.CleanSecret(os.Getenv(TokenVariable)); secret != "" && !l.StoredOnly {
		return secret, nil
	}
	file, err := l.secretFile()
	if err != nil {
		return "", l.errNoToken(err)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return "", l.errNoToken(err)
	}
	return config.CleanSecret(string(text)), nil
}

// errNoToken explains a stored token that cannot be read. It wraps only ErrUnreachable.
func (l Login) errNoToken(err error) error {
	if l.StoredOnly {
		cause := fmt.Sprint(errors.Unwrap(err))
		return fmt.Errorf("the hook cannot read its token (%s), and %w; have the repository's admin run seconder login %s there",
			cause, ErrUnreachable, l.URL)
	}
	return fmt.Errorf("there is no token for %s here, and %w; run seconder login %[1]s, or set %[3]s",
		l.URL, ErrUnreachable, TokenVariable)
}
