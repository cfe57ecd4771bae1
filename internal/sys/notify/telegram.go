package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// Bot is a Telegram bot.
type Bot struct{ TokenEnv, BaseURL string }

// BotOf returns the bot that writes to a person.
func BotOf(t config.Telegram) Bot { return Bot{t.TokenEnv, t.BaseURL} }

// Key is the same for all who have the bot's token, and does not give it away. It is empty without one.
func (b Bot) Key() string {
	if token := secret(b.TokenEnv); token != "" {
		return string(record.DigestOf([]byte(token))[:16])
	}
	return ""
}

func telegram(t config.Telegram) Channel {
	return Channel{Name: "telegram", Variables: []string{t.TokenEnv}, send: func(ctx context.Context, m Message) error {
		if m.Reply != "" {
			m.Action = "answer " + m.Reply + " here, or run " + m.Action
		}
		return BotOf(t).Say(ctx, t.ChatID, 0, m.title()+"\n"+m.body())
	}}
}

func (b Bot) call(ctx context.Context, method string, lasts time.Duration, arguments, result any) error {
	token := secret(b.TokenEnv)
	_, key, whole := strings.Cut(token, ":")
	if !whole || key == "" || strings.ContainsAny(token, "/?#% \r\n") {
		return fmt.Errorf("%s does not hold a bot's token, which looks like 123456:ABC", b.TokenEnv)
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	r := request{url: b.BaseURL + "/bot" + token + "/" + method, body: encoded, secrets: []string{token, key}}
	ctx, cancel := context.WithTimeout(ctx, lasts+Timeout)
	defer cancel()
	body, err := r.post(ctx)
	answer := struct {
		OK          bool
		Description string
		Result      any
		Parameters  struct {
			RetryAfter int64 `json:"retry_after"`
			MovedTo    int64 `json:"migrate_to_chat_id"`
		}
	}{Result: result}
	unread := json.Unmarshal(body, &answer)
	if refusal, is := errors.AsType[*Refusal](err); is {
		refusal.Said = cmp.Or(r.tell(answer.Description), refusal.Said)
		refusal.Wait = max(refusal.Wait, seconds(answer.Parameters.RetryAfter))
		if answer.Parameters.MovedTo != 0 {
			refusal.Said += fmt.Sprintf("; set chat_id to %d", answer.Parameters.MovedTo)
		}
	}
	if err != nil {
		return err
	}
	if unread != nil || !answer.OK {
		return &Refusal{Status: http.StatusOK, Said: "the answer is not Telegram's"}
	}
	return nil
}

// Say sends plain text as it is, so words that seconder did not write must have been defused. answers is a message's id, or 0.
func (b Bot) Say(ctx context.Context, chat, answers int64, text string) error {
	type reply struct {
		ID     int64 `json:"message_id"`
		Anyway bool  `json:"allow_sending_without_reply"`
	}
	type preview struct {
		Off bool `json:"is_disabled"`
	}
	return b.call(ctx, "sendMessage", 0, struct {
		Chat    int64   `json:"chat_id"`
		Text    string  `json:"text"`
		Reply   reply   `json:"reply_parameters,omitzero"`
		Preview preview `json:"link_preview_options"`
	}{chat, text, reply{answers, answers != 0}, preview{true}}, nil)
}

// Account is a user of Telegram, or a bot.
type Account struct {
	ID       int64
	Username string
	IsBot    bool `json:"is_bot"`
}

// Self returns the bot's own account.
func (b Bot) Self(ctx context.Context) (self Account, err error) {
	err = b.call(ctx, "getMe", 0, struct{}{}, &self)
	return self, err
}

// Update is something that was written to the bot.
type Update struct {
	ID            int64
	Chat, Message int64
	From          int64
	At            time.Time
	Text          string
	// Doubt says why the text may not be From's own word, or is empty.
	Doubt string
}

type incoming struct {
	ID            int64 `json:"message_id"`
	Date          int64
	Text          string
	From, Chat    Account
	EditDate      int64     `json:"edit_date"`
	SenderChat    *struct{} `json:"sender_chat"`
	ViaBot        *struct{} `json:"via_bot"`
	ForwardOrigin *struct{} `json:"forward_origin"`
	ForwardDate   int64     `json:"forward_date"`
}

// Updates forgets all updates before offset, and returns the next ones. It waits a while for the first.
func (b Bot) Updates(ctx context.Context, offset int64, wait time.Duration) ([]Update, error) {
	var found []struct {
		ID      int64 `json:"update_id"`
		Message incoming
		Edited  *incoming `json:"edited_message"`
	}
	err := b.call(ctx, "getUpdates", wait, struct {
		Offset  int64    `json:"offset"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{offset, int(wait.Seconds()), []string{"message", "edited_message"}}, &found)
	if err != nil {
		return nil, err
	}
	var updates []Update
	for _, f := range found {
		m := cmp.Or(f.Edited, &f.Message)
		u := Update{ID: f.ID, Chat: m.Chat.ID, Message: m.ID, From: m.From.ID, At: time.Unix(m.Date, 0), Text: m.Text}
		switch {
		case m.SenderChat != nil || m.From.ID == 0:
			u.Doubt = "it was sent in a chat's name"
		case m.From.IsBot || m.ViaBot != nil:
			u.Doubt = "a bot wrote it"
		case m.ForwardOrigin != nil || m.ForwardDate != 0:
			u.Doubt = "it was forwarded"
		case f.Edited != nil || m.EditDate != 0:
			u.Doubt = "it was edited"
		}
		updates = append(updates, u)
	}
	return updates, nil
}
