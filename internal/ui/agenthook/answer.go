package agenthook

import (
	"encoding/json"
	"io"

	"seconder/internal/core/agents"
)

// answer has the fields that any of the CLIs reads.
type answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	permission
	Specific *permission `json:"hookSpecificOutput,omitempty"`
}

type permission struct {
	Event    string `json:"hookEventName,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Deny tells the CLI not to run the tool. There is no answer that allows one, since that would skip
// the CLI's own question to its user.
func (e Event) Deny(out io.Writer, reason string) error {
	var a answer
	switch agents.Named(e.Agent).Denial {
	case agents.DenyByHookOutput:
		a.Specific = &permission{Event: "PreToolUse", Decision: "deny", Reason: reason}
	case agents.DenyByPermission:
		a.permission = permission{Decision: "deny", Reason: reason}
	default:
		a.Decision, a.Reason = "deny", reason
	}
	return json.NewEncoder(out).Encode(a)
}

// Continue tells the CLI to give the agent another turn.
func (Event) Continue(out io.Writer, reason string) error {
	return json.NewEncoder(out).Encode(answer{Decision: "block", Reason: reason})
}
