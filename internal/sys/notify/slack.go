package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"seconder/internal/sys/config"
)

func slack(s config.Slack) Channel {
	send := func(ctx context.Context, m Message) error {
		text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(m.title() + "\n" + m.body())
		if s.UserID != "" {
			text = "<@" + s.UserID + "> " + text
		}
		token := secret(s.TokenEnv)
		r := request{
			url:     s.BaseURL + "/chat.postMessage",
			header:  http.Header{"Authorization": {"Bearer " + token}},
			secrets: []string{token},
		}
		if s.URLEnv != "" {
			incoming, err := secretURL(s.URLEnv)
			if err != nil {
				return err
			}
			r = incoming
		}
		r.body, _ = json.Marshal(struct { // Strings and bools always encode.
			Channel     string `json:"channel,omitempty"`
			Text        string `json:"text"`
			UnfurlLinks bool   `json:"unfurl_links"`
			UnfurlMedia bool   `json:"unfurl_media"`
		}{Channel: s.Channel, Text: text})
		body, err := r.post(ctx)
		if err != nil {
			return err
		}
		if strings.TrimSpace(string(body)) == "ok" {
			return nil
		}
		// The Web API reports a failure with status 200.
		var answer struct {
			OK    bool
			Error string
		}
		if json.Unmarshal(body, &answer) != nil || !answer.OK {
			return &Refusal{Status: http.StatusOK, Said: cmp.Or(r.tell(answer.Error), "the answer is not Slack's")}
		}
		return nil
	}
	return Channel{Name: "slack", Variables: []string{cmp.Or(s.URLEnv, s.TokenEnv)}, send: send}
}
