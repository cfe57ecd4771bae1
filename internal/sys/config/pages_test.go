package config

import (
	"slices"
	"strings"
	"testing"
)

func TestPagesNameTheirSecrets(t *testing.T) {
	cfg, fault := parse([]byte("\ufeffpages:\r\n  Owner:\r\n    slack: {url_env: A}\r\n    telegram: {token_env: B, user_id: 5}\r\n    projects: [Shop]\r\n" +
		"  lead: {slack: {token_env: C, channel: C100}, webhook: {url_env: D, secret_env: E}, command: [say]}\r\nforges: {a/b: {token_env: F}}\r\n"))
	if fault != nil {
		t.Fatal(fault)
	}
	if got := cfg.Secrets(); !slices.Equal(got, strings.Fields("F A B C D E")) || cfg.Pages[0].Name != "owner" || cfg.Pages[0].Telegram.ChatID != 5 {
		t.Errorf("read %+v with the secrets %v", cfg.Pages, got)
	}
	if len(PagedFor(cfg.Pages, "shop")) != 2 || len(PagedFor(cfg.Pages, "other")) != 1 {
		t.Error("projects does not limit who is paged")
	}
}

func TestAFaultInPagesRepeatsNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"a: {}":                                        "has no channel",
		"a: {slack: {url: hush}}":                      "url_env: MY_VARIABLE",
		"a: {slack: {url_env: 'http://hush'}}":         "name of a variable",
		"a: {slack: {token_env: A}}":                   "token_env and channel",
		"a: {slack: {url_env: A, user_id: '!hush'}}":   "member id",
		"a: {telegram: {token: hush}}":                 "token_env: MY_VARIABLE",
		"a: {telegram: {token_env: A}}":                "needs token_env and user_id",
		"a: {telegram: {token_env: A, user_id: hush}}": "is a number",
		"a: {telegram: {token_env: A, user_id: -9}}":   "chat_id",
		"a: {webhook: {url_env: A}}":                   "secret_env",
		"a: {command: []}":                             "names no program",
		"a: {command: [x], projects: []}":              "projects is empty",
		"a: {command: [x]}, A: {command: [x]}":         "named twice",
		"a: {telegram: {token_env: A, user_id: 5}}, b: {telegram: {token_env: A, user_id: 5}}": "who answered",
	} {
		if _, fault := parse([]byte("pages: {" + text + "}")); fault == nil || !strings.Contains(fault.message, want) || strings.Contains(fault.message, "hush") {
			t.Errorf("%s: got %v, want %q", text, fault, want)
		}
	}
}
