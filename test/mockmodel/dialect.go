package mockmodel

import (
	"fmt"
	"strings"
)

// Every answer reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// event is a server-sent event.
type event struct{ name, data string }

func named(name, fields string, args ...any) event {
	return event{name, fmt.Sprintf(`{"type":%q`, name) + fmt.Sprintf(fields, args...) + "}"}
}

func dialectOf(path string) func(Request, Step) []event {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return messages
	case strings.HasSuffix(path, "/responses"):
		return responses
	case strings.HasSuffix(path, "/chat/completions"):
		return chat
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini
	}
	return nil
}

// call returns the tool that the step calls, if any, with its arguments as JSON.
func (s Step) call(shell, parameter string) (name, args string) {
	if s.Shell == "" {
		return s.Tool, encode(s.Args)
	}
	command := map[string]string{parameter: s.Shell}
	if shell == "bash" {
		command["description"] = "run a command"
	}
	return shell, encode(command)
}

func messages(r Request, step Step) []event {
	name, args := step.call("Bash", "command")
	if name == "" && r.offers("StructuredOutput") && strings.HasPrefix(step.Text, "{") {
		name, args = "StructuredOutput", step.Text
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(step.Text)+`}`, "end_turn"
	if name != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, len(r.Results), name)
		delta, stop = `{"type":"input_json_delta","partial_json":`+encode(args)+`}`, "tool_use"
	}
	return []event{
		named("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
			`"usage":{"input_tokens":%d,"output_tokens":0}}`, len(r.Text), encode(r.Model), InputTokens),
		named("content_block_start", `,"index":0,"content_block":%s`, block),
		named("content_block_delta", `,"index":0,"delta":%s`, delta),
		named("content_block_stop", `,"index":0`),
		named("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, OutputTokens),
		named("message_stop", ""),
	}
}

func responses(r Request, step Step) []event {
	n := len(r.Results)
	item := fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`, n, encode(step.Text))
	switch name, args := step.call("exec_command", "cmd"); {
	case name != "" && r.offers("exec"): // Codex's newer models call their tools from JavaScript.
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":"exec","input":%s}`,
			n, encode("text(await tools."+name+"("+args+"))"))
	case name != "":
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s}`, n, name, encode(args))
	}
	return []event{
		named("response.created", `,"response":{"id":"resp_%d"}`, n),
		named("response.output_item.done", `,"output_index":0,"item":%s`, item),
		named("response.completed", `,"response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`,
			n, InputTokens, OutputTokens, InputTokens+OutputTokens),
	}
}

func chat(r Request, step Step) []event {
	n := len(r.Results)
	delta, stop := `"content":`+encode(step.Text), "stop"
	if name, args := step.call("bash", "command"); name != "" {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]`, n, name, encode(args))
		stop = "tool_calls"
	}
	head := fmt.Sprintf(`{"id":"chat_%d","object":"chat.completion.chunk","created":1,"model":%s,"choices":[{"index":0,`, n, encode(r.Model))
	return []event{
		{data: head + `"delta":{"role":"assistant",` + delta + `},"finish_reason":null}]}`},
		{data: head + fmt.Sprintf(`"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`,
			stop, InputTokens, OutputTokens, InputTokens+OutputTokens)},
		{data: "[DONE]"},
	}
}

func gemini(_ Request, step Step) []event {
	part := `{"text":` + encode(step.Text) + `}`
	if name, args := step.call("run_shell_command", "command"); name != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, name, args)
	}
	return []event{{data: fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
		part, InputTokens, OutputTokens, InputTokens+OutputTokens)}}
}
