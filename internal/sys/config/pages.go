package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// Person is someone to page, on each channel that is set. It names where their secrets are, and holds none.
type Person struct {
	Name string
	// Projects limits which of a server's projects page them. Empty is all.
	Projects []string
	Slack    *Slack
	Telegram *Telegram
	Webhook  *Webhook
	Command  []string
}

// Slack is an incoming webhook in the variable URLEnv, or else a bot that posts to Channel.
type Slack struct {
	URLEnv                     string
	TokenEnv, Channel, BaseURL string
	// UserID is the member to mention, if any.
	UserID string
}

// Telegram is a bot that writes to ChatID, and obeys UserID.
type Telegram struct {
	TokenEnv, BaseURL string
	UserID, ChatID    int64
}

// Webhook takes pages that are signed with a shared secret.
type Webhook struct{ URLEnv, SecretEnv string }

// PagedFor returns the people of one of a server's projects.
func PagedFor(people []Person, project string) []Person {
	return slices.DeleteFunc(slices.Clone(people), func(p Person) bool {
		return len(p.Projects) > 0 && !slices.Contains(p.Projects, project)
	})
}

// Secrets names the variables with which a program could page, or act on a forge.
func (c Config) Secrets() (names []string) {
	for _, f := range c.Forges {
		names = append(names, f.TokenEnv, f.WebhookSecretEnv)
	}
	for _, p := range c.Pages {
		if p.Slack != nil {
			names = append(names, p.Slack.URLEnv, p.Slack.TokenEnv)
		}
		if p.Telegram != nil {
			names = append(names, p.Telegram.TokenEnv)
		}
		if p.Webhook != nil {
			names = append(names, p.Webhook.URLEnv, p.Webhook.SecretEnv)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// No fault in this file repeats a value, since it may be a secret that was pasted in the wrong place.

func (r *reader) people(node ast.Node) (people []Person) {
	for _, entry := range r.pairs(node, "pages") {
		p := r.person(entry)
		for _, other := range people {
			if other.Name == p.Name {
				r.fail(entry.Key, "%s is named twice; letter case does not tell names apart", p.Name)
			} else if sameTelegramUser(p.Telegram, other.Telegram) {
				r.fail(entry.Key, "%s has the Telegram user_id of %s, so the record could not say who answered; "+
					"give each their own", p.Name, other.Name)
			}
		}
		people = append(people, p)
	}
	return people
}

// sameTelegramUser reports whether two channels have one bot obey one account.
func sameTelegramUser(a, b *Telegram) bool {
	return a != nil && b != nil && a.UserID == b.UserID && a.TokenEnv == b.TokenEnv
}

func (r *reader) person(entry *ast.MappingValueNode) Person {
	p := Person{Name: strings.ToLower(r.text(entry.Key, "a person's name"))}
	if !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`).MatchString(p.Name) {
		r.fail(entry.Key, "a person's name takes up to 64 letters, digits, dots, dashes and underscores")
	}
	for _, pair := range r.pairs(entry.Value, p.Name) {
		switch key := r.text(pair.Key, "a key"); key {
		case "slack":
			p.Slack = r.slack(pair)
		case "telegram":
			p.Telegram = r.telegram(pair)
		case "webhook":
			p.Webhook = r.webhook(pair)
		case "command":
			p.Command = r.list(pair.Value, key)
			if len(p.Command) == 0 || p.Command[0] == "" {
				r.fail(pair.Key, "command names no program; write command: [/path/to/program, arg]")
			}
		case "projects":
			for _, name := range r.list(pair.Value, key) {
				p.Projects = append(p.Projects, strings.ToLower(strings.TrimSpace(name)))
			}
			if len(p.Projects) == 0 {
				r.fail(pair.Key, "projects is empty; name some, or remove the key to mean all")
			}
		default:
			r.fail(pair.Key, "unknown key %q; under a person's name the keys are slack, telegram, webhook, command and projects",
				key)
		}
	}
	if p.Slack == nil && p.Telegram == nil && p.Webhook == nil && p.Command == nil {
		r.fail(entry.Key, "%s has no channel; add slack, telegram, webhook or command", p.Name)
	}
	return p
}

func (r *reader) unknownOfChannel(pair *ast.MappingValueNode, key, known string) {
	if slices.Contains([]string{"url", "token", "secret"}, key) {
		r.fail(pair.Key, "a %s is not kept in this file; put it in a variable, and write %[1]s_env: MY_VARIABLE", key)
	}
	r.fail(pair.Key, "unknown key %q; the keys here are %s", key, known)
}

func (r *reader) slack(entry *ast.MappingValueNode) *Slack {
	s := &Slack{BaseURL: "https://slack.com/api"}
	for _, pair := range r.pairs(entry.Value, "slack") {
		switch key := r.text(pair.Key, "a key"); key {
		case "url_env":
			s.URLEnv = r.variable(pair.Value, key)
		case "token_env":
			s.TokenEnv = r.variable(pair.Value, key)
		case "channel":
			s.Channel = strings.TrimSpace(r.text(pair.Value, key))
		case "base_url":
			s.BaseURL = r.url(pair.Value, key)
		case "user_id":
			s.UserID = strings.ToUpper(r.text(pair.Value, key))
			if !regexp.MustCompile(`^[UW][A-Z0-9]{6,}$`).MatchString(s.UserID) {
				r.fail(pair.Value, "user_id is the member id from a Slack profile, such as U012AB3CD")
			}
		default:
			r.unknownOfChannel(pair, key, "url_env, token_env, channel, user_id and base_url")
		}
	}
	hasURL, hasToken, hasChannel := s.URLEnv != "", s.TokenEnv != "", s.Channel != ""
	if hasToken == hasURL || hasToken != hasChannel {
		r.fail(entry.Key, "slack needs either url_env, or both token_env and channel")
	}
	return s
}

func (r *reader) telegram(entry *ast.MappingValueNode) *Telegram {
	t := &Telegram{BaseURL: "https://api.telegram.org"}
	for _, pair := range r.pairs(entry.Value, "telegram") {
		switch key := r.text(pair.Key, "a key"); key {
		case "token_env":
			t.TokenEnv = r.variable(pair.Value, key)
		case "base_url":
			t.BaseURL = r.url(pair.Value, key)
		case "user_id":
			t.UserID = r.id(pair.Value, key)
			if t.UserID < 0 {
				r.fail(pair.Value, "user_id is a person's, which is above 0; a group's id goes in chat_id")
			}
		case "chat_id":
			t.ChatID = r.id(pair.Value, key)
		default:
			r.unknownOfChannel(pair, key, "token_env, user_id, chat_id and base_url")
		}
	}
	if t.TokenEnv == "" || t.UserID == 0 {
		r.fail(entry.Key, "telegram needs token_env and user_id")
	}
	if t.ChatID == 0 {
		t.ChatID = t.UserID
	}
	return t
}

func (r *reader) id(node ast.Node, key string) int64 {
	id, err := strconv.ParseInt(strings.TrimSpace(r.text(node, key)), 10, 64)
	if err != nil || id == 0 {
		r.fail(node, "%s is a number, and never a name, which can pass to someone else", key)
	}
	return id
}

func (r *reader) webhook(entry *ast.MappingValueNode) *Webhook {
	w := &Webhook{}
	for _, pair := range r.pairs(entry.Value, "webhook") {
		switch key := r.text(pair.Key, "a key"); key {
		case "url_env":
			w.URLEnv = r.variable(pair.Value, key)
		case "secret_env":
			w.SecretEnv = r.variable(pair.Value, key)
		default:
			r.unknownOfChannel(pair, key, "url_env and secret_env")
		}
	}
	if w.URLEnv == "" || w.SecretEnv == "" {
		r.fail(entry.Key, "webhook needs url_env and secret_env")
	}
	return w
}
