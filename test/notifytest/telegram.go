package notifytest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

// Fields are further parts of a message, or take the place of the usual ones.
type Fields map[string]any

// Bot is Telegram, with the one bot "gate_bot".
type Bot struct {
	Service

	// updates are all that were ever written. The first few are confirmed.
	updates   []Fields
	confirmed int
	// poller numbers the latest call of getUpdates.
	poller, conflicts int
}

// Telegram starts one.
func Telegram(t testing.TB) *Bot {
	b := &Bot{}
	b.start(t, b.serve)
	return b
}

// Write has a user write to the bot in private. With edit_date it is an edit.
func (b *Bot) Write(user int64, text string, more Fields) {
	b.mu.Lock()
	defer b.mu.Unlock()
	message := Fields{"message_id": 100 + len(b.updates), "date": time.Now().Unix(), "text": text, "from": Fields{"id": user}, "chat": Fields{"id": user}}
	maps.Copy(message, more)
	b.updates = append(b.updates, Fields{"update_id": len(b.updates) + 1, map[bool]string{false: "message", true: "edited_message"}[more["edit_date"] != nil]: message})
}

// Forget undoes every confirmation, as if the reader had died just before each.
func (b *Bot) Forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.confirmed = 0
}

// Waiting counts the updates that are not confirmed.
func (b *Bot) Waiting() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.updates) - b.confirmed
}

// Conflicts counts the polls that another poll has ended.
func (b *Bot) Conflicts() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.conflicts
}

func (b *Bot) serve(w http.ResponseWriter, r *http.Request) {
	answer := func(status int, fields Fields) {
		fields["ok"] = status == http.StatusOK
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(fields)
	}
	var call struct {
		Chat            int64 `json:"chat_id"`
		Text            string
		Offset, Timeout int
	}
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+BotToken+"/")
	switch err := json.NewDecoder(r.Body).Decode(&call); {
	case !known:
		answer(http.StatusUnauthorized, Fields{"description": "Unauthorized"})
	case err == nil && method == "getMe":
		answer(http.StatusOK, Fields{"result": Fields{"id": 7000, "is_bot": true, "username": "gate_bot"}})
	case err == nil && method == "getUpdates":
		if updates, alone := b.poll(r, call.Offset, time.Duration(call.Timeout)*time.Second); alone {
			answer(http.StatusOK, Fields{"result": updates})
		} else {
			answer(http.StatusConflict, Fields{"description": "Conflict: terminated by other getUpdates request"})
		}
	case method != "sendMessage" || call.Chat == 0 || call.Text == "" || len(utf16.Encode([]rune(call.Text))) > 4096:
		answer(http.StatusBadRequest, Fields{"description": "Bad Request"})
	default:
		if f := b.take(r, call.Text); f.Status != 0 {
			answer(f.Status, Fields{"description": "cannot serve " + r.URL.Path, "parameters": Fields{"retry_after": f.RetryAfter}})
		} else {
			answer(http.StatusOK, Fields{"result": Fields{"message_id": 1}})
		}
	}
}

func (b *Bot) poll(r *http.Request, offset int, wait time.Duration) (updates []Fields, alone bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.poller++
	b.confirmed = max(b.confirmed, min(offset-1, len(b.updates)))
	for mine, end := b.poller, time.Now().Add(wait); b.confirmed == len(b.updates) && time.Now().Before(end); {
		b.mu.Unlock()
		select {
		case <-b.closed:
			end = time.Time{}
		case <-time.After(10 * time.Millisecond):
		}
		if b.mu.Lock(); r.Context().Err() != nil {
			break
		} else if b.poller != mine {
			b.conflicts++
			return nil, false
		}
	}
	return slices.Clone(b.updates[b.confirmed:min(b.confirmed+100, len(b.updates))]), true
}
