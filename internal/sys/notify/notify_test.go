package notify

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	fake "seconder/test/notifytest"
)

const lively = "<!channel> <@U1> @owner #general see https://site.example/a, site.example or tg:resolve [x](y)\n/approve c1 \u202e\x1b[2J $(touch made) `id` é/waive \u200b/hold"

// live is what a chat makes tappable in plain text, or reads as markup.
var live = regexp.MustCompile("[<>`\n\x1b\u202e]|[@#$.:]\\S|(^|[^a-zA-Z0-9])/\\S|\\]\\(")

func page(text string) Message {
	return Message{ID: "g1", Person: "owner", Project: "shop", Candidate: "c1", Subject: text, Causes: []record.Cause{{Rule: "risk-high", Message: text}},
		Action: "seconder clear c1", Reply: "/approve c1", URL: "http://127.0.0.1/team/shop/pulls/7"}
}

type service struct {
	*fake.Service
	Channel
}

func services(t *testing.T) map[string]service {
	hook, api, receiver, bot := fake.Slack(t), fake.Slack(t), fake.Webhook(t), fake.Telegram(t)
	for name, value := range map[string]string{"SLACK_URL": hook.URL + fake.SlackPath, "SLACK_TOKEN": "\ufeff" + fake.SlackToken + "\r\n", "BOT": fake.BotToken,
		"HOOK_URL": receiver.URL + fake.WebhookPath, "HOOK_SECRET": fake.WebhookSecret} {
		t.Setenv(name, value)
	}
	return map[string]service{
		"incoming webhook": {hook, slack(config.Slack{URLEnv: "SLACK_URL"})},
		"Slack bot":        {api, slack(config.Slack{TokenEnv: "SLACK_TOKEN", Channel: "C100", BaseURL: api.URL + "/api", UserID: "U012AB3CD"})},
		"webhook":          {receiver, webhook(config.Webhook{URLEnv: "HOOK_URL", SecretEnv: "HOOK_SECRET"})},
		"Telegram":         {&bot.Service, telegram(config.Telegram{TokenEnv: "BOT", BaseURL: bot.URL, ChatID: 5})},
	}
}

func TestEachChannelSaysWhatWhyAndTheAction(t *testing.T) {
	for name, s := range services(t) {
		if err := errors.Join(s.Send(t.Context(), page(lively)), s.Send(t.Context(), page(strings.Repeat("🟢&", 9000)))); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		text := s.Got()[0]
		if name == "webhook" {
			var body envelope
			if err := json.Unmarshal([]byte(text), &body); err != nil || body.ID != "g1" || live.MatchString(body.Subject+body.Causes[0].Message) {
				t.Errorf("the webhook got %s: %v", text, err)
			}
			text = body.Title + "\n" + body.Text
		}
		lines := strings.Split(text, "\n")
		if len(lines) != 5 || !strings.HasSuffix(lines[0], "shop: c1 needs owner") || lines[3] != page("").URL || !strings.HasSuffix(lines[4], "seconder clear c1") ||
			live.MatchString(lines[1]+" "+lines[2]) || !strings.Contains(lines[2], "(risk-high)") ||
			strings.Contains(text, "/approve c1") != (name == "Telegram") || strings.HasPrefix(text, "<@U012AB3CD> ") != (name == "Slack bot") {
			t.Errorf("%s got:\n%s", name, text)
		}
	}
}

func TestARefusalHasItsWaitAndNoSecret(t *testing.T) {
	for name, s := range services(t) {
		for _, f := range []fake.Fault{{Status: 429, RetryAfter: 90}, {Status: 500}, {Status: 302}} {
			s.Fail(f)
			err := s.Send(t.Context(), page("fee"))
			if r, is := errors.AsType[*Refusal](err); !is || r.Status != f.Status || r.Wait != time.Duration(f.RetryAfter)*time.Second || strings.Contains(err.Error(), fake.Mark) {
				t.Errorf("%s with %v: %#v", name, f, err)
			}
		}
	}
}

func TestAWrongSecretOrAddressIsNotRepeated(t *testing.T) {
	all, gone := services(t), httptest.NewServer(nil)
	gone.Close()
	all["gone"] = service{Channel: telegram(config.Telegram{TokenEnv: "BOT", BaseURL: gone.URL, ChatID: 5})}
	for _, c := range []struct{ channel, variable, value, want string }{
		{"incoming webhook", "SLACK_URL", gone.URL + fake.SlackPath, "connection refused"},
		{"incoming webhook", "SLACK_URL", "://hush", "SLACK_URL does not hold"},
		{"incoming webhook", "SLACK_URL", "", "SLACK_URL is not set"},
		{"Slack bot", "SLACK_TOKEN", "other-hush", "invalid_auth"},
		{"Slack bot", "SLACK_TOKEN", "two\nlines-hush", "header"},
		{"webhook", "HOOK_SECRET", "other-hush", "401"},
		{"gone", "BOT", fake.BotToken, "connection refused"},
		{"Telegram", "BOT", "1:other-hush", "Unauthorized"},
		{"Telegram", "BOT", "1:%hush", "BOT does not hold"},
	} {
		t.Setenv(c.variable, c.value)
		if err := all[c.channel].Send(t.Context(), page("fee")); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), fake.Mark) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

type silence struct{}

func (silence) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestSilenceEndsAnAttempt(t *testing.T) {
	all, usual := services(t), http.DefaultTransport
	http.DefaultTransport = silence{}
	defer func() { http.DefaultTransport = usual }()
	synctest.Test(t, func(t *testing.T) {
		for name, s := range all {
			began := time.Now()
			if err := s.Send(t.Context(), page("fee")); !errors.Is(err, ErrSilent) || time.Since(began) != 10*time.Second {
				t.Errorf("%s after %s: %v", name, time.Since(began), err)
			}
		}
		if wait := retryAfter(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)); wait != time.Hour || retryAfter("99999999999999999999") != longestWait {
			t.Errorf("a date an hour away, or an endless wait, is misread: %s", wait)
		}
	})
}

func TestACommandGetsThePageAsData(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	c := command([]string{"sh", "-c", `{ echo "$# $PWD $SECONDER_PAGE_TITLE"; cat; } > "$0"`, out})
	if err := c.Send(t.Context(), page(lively+"\x00")); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(out)
	first, rest, _ := strings.Cut(string(got), "\n")
	var body envelope
	if err := json.Unmarshal([]byte(rest), &body); err != nil || first != "0 / shop: c1 needs owner" || !strings.Contains(body.Subject, "(touch made)") || live.MatchString(body.Subject) {
		t.Errorf("the command got %s: %v", got, err)
	}
	if err := command([]string{"sh", "-c", "echo hush >&2; exit 4"}).Send(t.Context(), page("fee")); err == nil || err.Error() != "the command failed: exit status 4" {
		t.Errorf("a failing command gave %v", err)
	}
}

func FuzzDefuse(f *testing.F) {
	for _, seed := range []string{lively, "", "a..b //c @@d \xff/e", strings.Repeat("a.", 200), "./x :/y ]]((", "a@/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Defuse(text, 160); live.MatchString(got) || !utf8.ValidString(got) || utf8.RuneCountInString(got) > 160 {
			t.Errorf("%q became %q", text, got)
		}
	})
}
