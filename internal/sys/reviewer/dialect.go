package reviewer

import (
	"encoding/json"
	"net/http"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// dialect is what differs between one model API and the next.
type dialect interface {
	endpoint(base string) string
	header(key apiKey) http.Header
	// request leaves the form of the answer to the prompt when schema is empty.
	request(model config.Reviewer, prompt string, schema json.RawMessage) ([]byte, error)
	read(body []byte) (completion, error)
}

func dialectOf(api config.API) dialect {
	if api == config.Anthropic {
		return anthropicAPI{}
	}
	return openaiAPI{}
}

// stop is why a model ended its answer.
type stop int

const (
	stopUnknown stop = iota // first, so that a reason nobody knows is no verdict
	stopFinished
	stopLength
	stopRefused
	stopFiltered
)

// completion is a model's answer. reason is the API's own word for stop, with any account of a refusal.
type completion struct {
	id, model, text, reason string
	stop                    stop
	usage                   record.Usage
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// content is the text of a message, which comes as a string or as blocks. Blocks of thinking are left out.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []struct{ Type, Text string }
	err := json.Unmarshal(data, &blocks)
	var text strings.Builder
	for _, block := range blocks {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	*c = content(text.String())
	return err
}
