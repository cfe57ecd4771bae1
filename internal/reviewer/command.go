package reviewer

import (
	"cmp"
	"encoding/json"
	"strings"
)

// command adapts any program: the prompt is its stdin and the reply its stdout.
func command(args []string) adapter {
	return adapter{
		login: "log it in, and name the variables that it needs under env in the user configuration",
		plan: func(s setting) launch {
			return launch{
				args: args, dir: s.Checkout, stdin: s.Prompt,
				env:   []string{"SECONDER_PACKET=" + s.file("packet.json")},
				files: map[string][]byte{"packet.json": s.Packet},
			}
		},
		read: readCommand,
	}
}

// readCommand also knows the error envelope that a wrapper around an agent CLI passes on with status 0.
func readCommand(out output) answer {
	var envelope struct {
		IsError bool   `json:"is_error"`
		Result  string `json:"result"`
	}
	_ = json.Unmarshal(out.stdout, &envelope) // Most replies are no envelope.
	if envelope.IsError {
		return answer{problem: cmp.Or(strings.TrimSpace(envelope.Result), "it reported an error")}
	}
	return answer{reply: string(out.stdout)}
}
