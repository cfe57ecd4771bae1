package reviewer

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// anthropicAPI is the dialect of Anthropic's Messages API.
type anthropicAPI struct{}

// anthropicMaxTokens fills a field that the API requires. It covers the model's thinking too.
const anthropicMaxTokens = 16000

func (anthropicAPI) endpoint(base string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/v1/messages"), "/v1") + "/v1/messages"
}

func (anthropicAPI) header(key apiKey) http.Header {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if key != "" {
		header.Set("X-Api-Key", string(key))
	}
	return header
}

func (anthropicAPI) request(model config.Reviewer, prompt string, schema json.RawMessage) ([]byte, error) {
	type format struct {
		Type   string          `json:"type"`
		Schema json.RawMessage `json:"schema"`
	}
	type output struct {
		Format format `json:"format"`
	}
	request := struct {
		Model     string    `json:"model"`
		Messages  []message `json:"messages"`
		MaxTokens int       `json:"max_tokens"`
		Output    *output   `json:"output_config,omitempty"`
	}{Model: model.Model, Messages: []message{{"user", prompt}}, MaxTokens: cmp.Or(model.MaxTokens, anthropicMaxTokens)}
	if len(schema) > 0 {
		request.Output = &output{format{"json_schema", schema}}
	}
	return json.Marshal(request)
}

func (anthropicAPI) read(body []byte) (completion, error) {
	var response struct {
		ID, Type, Model string
		Content         content
		Stop            string                       `json:"stop_reason"`
		Details         struct{ Explanation string } `json:"stop_details"`
		Usage           struct {
			Input      int64 `json:"input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return completion{}, err
	}
	if response.Type != "message" && response.Stop == "" {
		return completion{}, errors.New("it is no message")
	}
	used := response.Usage
	return completion{
		id:     response.ID,
		model:  response.Model,
		text:   string(response.Content),
		stop:   anthropicStop(response.Stop),
		reason: cmp.Or(response.Details.Explanation, response.Stop),
		usage:  record.Usage{InputTokens: used.Input + used.CacheRead + used.CacheWrite, OutputTokens: used.Output},
	}, nil
}

func anthropicStop(reason string) stop {
	switch reason {
	case "end_turn":
		return stopFinished
	case "max_tokens", "model_context_window_exceeded":
		return stopLength
	case "refusal":
		return stopRefused
	}
	return stopUnknown
}
