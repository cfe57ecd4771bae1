package reviewer

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// openaiAPI is the dialect of OpenAI's Chat Completions API, which many other servers speak too.
type openaiAPI struct{}

func (openaiAPI) endpoint(base string) string {
	return strings.TrimSuffix(base, "/chat/completions") + "/chat/completions"
}

func (openaiAPI) header(key apiKey) http.Header {
	header := http.Header{}
	if key != "" {
		header.Set("Authorization", "Bearer "+string(key))
	}
	return header
}

// request sets no temperature and never uses the field max_tokens: reasoning models refuse both.
func (openaiAPI) request(model config.Reviewer, prompt string, schema json.RawMessage) ([]byte, error) {
	type namedSchema struct {
		Name   string          `json:"name"`
		Strict bool            `json:"strict"`
		Schema json.RawMessage `json:"schema"`
	}
	type format struct {
		Type   string      `json:"type"`
		Schema namedSchema `json:"json_schema"`
	}
	request := struct {
		Model     string    `json:"model"`
		Messages  []message `json:"messages"`
		MaxTokens int       `json:"max_completion_tokens,omitempty"`
		Format    *format   `json:"response_format,omitempty"`
	}{Model: model.Model, Messages: []message{{"user", prompt}}, MaxTokens: model.MaxTokens}
	if len(schema) > 0 {
		request.Format = &format{"json_schema", namedSchema{"review", true, schema}}
	}
	return json.Marshal(request)
}

func (openaiAPI) read(body []byte) (completion, error) {
	var response struct {
		ID, Model string
		Choices   []struct {
			Finish  string `json:"finish_reason"`
			Message struct {
				Content content
				Refusal string
			}
		}
		Usage struct {
			Input  int64 `json:"prompt_tokens"`
			Output int64 `json:"completion_tokens"`
		}
	}
	if err := json.Unmarshal(body, &response); err != nil {
		return completion{}, err
	}
	if len(response.Choices) != 1 {
		return completion{}, errors.New("it does not hold one choice")
	}
	choice := response.Choices[0]
	c := completion{
		id:     response.ID,
		model:  response.Model,
		text:   string(choice.Message.Content),
		stop:   openaiStop(choice.Finish),
		reason: choice.Finish,
		usage:  record.Usage{InputTokens: response.Usage.Input, OutputTokens: response.Usage.Output},
	}
	// A refusal has the same finish_reason as an answer.
	if choice.Message.Refusal != "" {
		c.stop, c.reason = stopRefused, choice.Message.Refusal
	}
	return c, nil
}

func openaiStop(reason string) stop {
	switch reason {
	case "stop":
		return stopFinished
	case "length":
		return stopLength
	case "content_filter":
		return stopFiltered
	}
	return stopUnknown
}
