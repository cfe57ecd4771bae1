package reviewer

import (
	"testing"

	"seconder/internal/core/agents"
	"seconder/internal/sys/config"
)

// Messages tell the user to install any CLI of the table as a reviewer.
func TestEachAgentCanReview(t *testing.T) {
	for _, name := range agents.Names() {
		if _, err := define(config.Config{}, name); err != nil {
			t.Error(err)
		}
	}
}
