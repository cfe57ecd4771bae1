package reviewer

import (
	"bytes"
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
	said := []string{string(out.stdout)}
	if envelope.IsError {
		return answer{said: said, problem: cmp.Or(strings.TrimSpace(envelope.Result), "it reported an error")}
	}
	if len(bytes.TrimSpace(out.stdout)) == 0 {
		// A script may well print its rejection as it would any other complaint.
		said = []string{string(out.stderr)}
	}
	return answer{said: said, reply: string(out.stdout)}
}
