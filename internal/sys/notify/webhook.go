package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"seconder/internal/sys/config"
)

func webhook(w config.Webhook) Channel {
	return Channel{Name: "webhook", Variables: []string{w.URLEnv, w.SecretEnv}, send: func(ctx context.Context, m Message) error {
		r, err := secretURL(w.URLEnv)
		if err != nil {
			return err
		}
		// The time is signed with the rest, so that a receiver can refuse a replay.
		r.body, err = json.Marshal(struct {
			envelope
			SentAt time.Time `json:"sent_at"`
		}{m.envelope(), time.Now().UTC().Truncate(time.Second)})
		if err != nil {
			return err
		}
		signature := hmac.New(sha256.New, []byte(secret(w.SecretEnv)))
		signature.Write(r.body)
		r.header = http.Header{"X-Seconder-Signature-256": {"sha256=" + hex.EncodeToString(signature.Sum(nil))}}
		r.secrets = append(r.secrets, secret(w.SecretEnv))
		_, err = r.post(ctx)
		return err
	}}
}
