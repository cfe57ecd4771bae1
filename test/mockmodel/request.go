package mockmodel

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Request is one call to the model, whatever its dialect.
type Request struct {
	// Model is empty for Gemini, which names it in the URL.
	Model string
	// Text is every string in the request, a line each: all that the model would see.
	Text string
	// Tools names the tools on offer.
	Tools []string
	// Results holds the result of each tool call so far.
	Results []string
}

func (r Request) offers(tool string) bool { return slices.Contains(r.Tools, tool) }

// tool is a tool, or a group of them, in any dialect.
type tool struct {
	Name         string `json:"name"`
	Function     *tool  `json:"function"`
	Tools        []tool `json:"tools"`
	Declarations []tool `json:"functionDeclarations"`
}

func names(tools []tool) (all []string) {
	for _, t := range tools {
		if t.Function != nil {
			t = *t.Function
		}
		if t.Name != "" {
			all = append(all, t.Name)
		}
		all = slices.Concat(all, names(t.Tools), names(t.Declarations))
	}
	return all
}

// turn is a message, or a part of one, in any dialect.
type turn struct {
	Role     string          `json:"role"`
	Type     string          `json:"type"`
	Content  json.RawMessage `json:"content"`
	Output   json.RawMessage `json:"output"`
	Response json.RawMessage `json:"functionResponse"`
	Parts    []turn          `json:"parts"`
	Tools    []tool          `json:"tools"`
}

func results(turns []turn) (all []string) {
	for _, t := range turns {
		switch {
		case t.Role == "tool" || t.Type == "tool_result":
			all = append(all, texts(t.Content))
		case strings.HasSuffix(t.Type, "_call_output"):
			all = append(all, texts(t.Output))
		case t.Response != nil:
			all = append(all, texts(t.Response))
		default:
			var blocks []turn
			_ = json.Unmarshal(t.Content, &blocks) // Content may be plain text.
			all = slices.Concat(all, results(blocks), results(t.Parts))
		}
	}
	return all
}

func readRequest(body []byte) (Request, error) {
	var wire struct {
		Model    string `json:"model"`
		Tools    []tool `json:"tools"`
		Messages []turn `json:"messages"`
		Input    []turn `json:"input"`
		Contents []turn `json:"contents"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	for _, item := range wire.Input {
		wire.Tools = append(wire.Tools, item.Tools...)
	}
	turns := slices.Concat(wire.Messages, wire.Input, wire.Contents)
	return Request{Model: wire.Model, Text: texts(body), Tools: names(wire.Tools), Results: results(turns)}, nil
}

func texts(value []byte) string {
	var all []string
	for decoder := json.NewDecoder(bytes.NewReader(value)); ; {
		token, err := decoder.Token()
		if err != nil {
			return strings.Join(all, "\n")
		}
		if text, ok := token.(string); ok {
			all = append(all, text)
		}
	}
}
