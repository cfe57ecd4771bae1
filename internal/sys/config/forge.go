package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// The kinds of forge.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

// Forge says how to reach one repository's pull requests. It names where its secrets are, and holds none.
type Forge struct {
	// Repository is OWNER/NAME.
	Repository string
	Kind       string
	// URL is the API's base for GitHub, where it is empty for github.com, and the site's address for Gitea.
	URL string
	// TokenEnv names the variable with a token. Without one, AppID and the file AppKey identify a GitHub App.
	TokenEnv string
	AppID    int64
	AppKey   string
	// Project is the one that a server drives it for, and WebhookSecretEnv lets its webhooks wake that server.
	Project          string
	WebhookSecretEnv string
}

func (r *reader) forge(entry *ast.MappingValueNode, earlier []Forge) Forge {
	f := Forge{Repository: r.text(entry.Key, "a repository's name"), Kind: GitHub}
	if !regexp.MustCompile(`^[\w.-]+/[\w.-]+$`).MatchString(f.Repository) {
		r.fail(entry.Key, "%q is not a repository's name; write OWNER/NAME", f.Repository)
	}
	for _, pair := range r.pairs(entry.Value, f.Repository) {
		switch key := r.text(pair.Key, "a key"); key {
		case "kind":
			f.Kind = strings.ToLower(r.text(pair.Value, key))
			if f.Kind != GitHub && f.Kind != Gitea {
				r.fail(pair.Value, "kind is github or gitea, not %q", f.Kind)
			}
		case "url":
			f.URL = r.url(pair.Value, key)
		case "token_env":
			f.TokenEnv = r.variable(pair.Value, key)
		case "webhook_secret_env":
			f.WebhookSecretEnv = r.variable(pair.Value, key)
		case "app_id":
			f.AppID, _ = strconv.ParseInt(r.text(pair.Value, key), 10, 64) // What is no number gives 0.
			if f.AppID <= 0 {
				r.fail(pair.Value, "app_id is the number on the App's settings page")
			}
		case "app_key":
			f.AppKey = r.text(pair.Value, key)
			if !strings.HasPrefix(f.AppKey, "/") || strings.Contains(f.AppKey, "\n") {
				r.fail(pair.Value, "app_key is the absolute path of the App's .pem file")
			}
		case "project":
			f.Project = strings.ToLower(r.text(pair.Value, key))
			// A project knows its pull requests by their numbers alone, and its name is part of its webhook's path.
			i := slices.IndexFunc(earlier, func(o Forge) bool { return o.Project == f.Project })
			if !regexp.MustCompile(`^[a-z0-9][\w.-]*$`).MatchString(f.Project) {
				r.fail(pair.Value, "%q is not a project's name; take one from seconder project list", f.Project)
			} else if i >= 0 {
				r.fail(pair.Value, "%s has the project %s already; give each repository a project of its own",
					earlier[i].Repository, f.Project)
			}
		default:
			r.fail(pair.Key, "unknown key %q; a forge's keys are "+
				"kind, url, token_env, app_id, app_key, project and webhook_secret_env", key)
		}
	}
	app := f.AppID != 0 || f.AppKey != ""
	switch {
	case f.Kind == Gitea && (f.URL == "" || app):
		r.fail(entry.Key, "Gitea needs its url and a token_env, and has no Apps")
	case app == (f.TokenEnv != "") || (app && (f.AppID == 0 || f.AppKey == "")):
		r.fail(entry.Key, "%s needs either token_env, or both app_id and app_key", f.Repository)
	}
	return f
}

// ForgeAt returns the forge of a remote's URL. A repository on github.com needs no entry, only GITHUB_TOKEN.
func (c Config) ForgeAt(url string) (Forge, bool) {
	url = strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
	for _, f := range c.Forges {
		rest, ok := strings.CutSuffix(strings.ToLower(url), strings.ToLower(f.Repository))
		if ok && strings.TrimRight(rest, "/:") != rest {
			return f, true
		}
	}
	match := regexp.MustCompile(`(?i)(?:^|[/@])github\.com[:/]([\w.-]+/[\w.-]+)$`).FindStringSubmatch(url)
	if match != nil {
		return Forge{Repository: match[1], Kind: GitHub, TokenEnv: "GITHUB_TOKEN"}, true //nolint:gosec // It is only a name.
	}
	return Forge{}, false
}
