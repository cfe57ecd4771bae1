//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"seconder/test/world"
)

// Claude Code has a key for the first party too, whose mock must get nothing.
func TestClaudeSendsTheReviewToTheProviderInItsSettings(t *testing.T) {
	for name, c := range map[string]struct{ settings, want string }{
		"bedrock": {`{"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1", "AWS_REGION": "us-east-1",
			"AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up",
			"ANTHROPIC_BEDROCK_BASE_URL": %q}}`, "/model/"},
		"foundry": {`{"env": {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_API_KEY": "made-up", "ANTHROPIC_FOUNDRY_BASE_URL": %q}}`, "/v1/messages"},
		"gateway": {`{"apiKeyHelper": "echo from-${PWD##*/}", "env": {"ANTHROPIC_BASE_URL": %q}}`, "from-empty"},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var asked []string
			provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				asked = append(asked, r.Method+" "+r.URL.Path+" "+r.Header.Get("Authorization"))
				http.Error(w, `{"message": "refused"}`, http.StatusBadRequest)
			}))
			defer provider.Close()
			m := newMachine(t, "claude", promptReviewer)
			m.Write(m.Home, world.Files{".claude/settings.json": fmt.Sprintf(c.settings, provider.URL)})
			m.author.Commit(world.Files{"shop/pay.go": faulty})
			m.author.Review().Held("review-failed")

			mu.Lock()
			defer mu.Unlock()
			sent := func(request string) bool {
				return strings.HasPrefix(request, "POST") && strings.Contains(request, c.want)
			}
			if !slices.ContainsFunc(asked, sent) || m.modelSaw(faultyLine) {
				t.Errorf("the provider got %q, and the first party %d requests", asked, len(m.model.Requests()))
			}
		})
	}
}
