package api_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/record"
)

// may says which scopes each route takes. It is written out, so that widening a route takes two edits.
var may = map[string]string{
	"whoami":           "author reviewer lead person hook admin",
	"target":           "author reviewer lead person hook admin",
	"decide":           "author reviewer lead person hook admin",
	"pass":             "author reviewer lead person hook",
	"submit":           "author reviewer lead person",
	"made":             "author reviewer lead person",
	"note-secrets":     "author reviewer lead person hook",
	"weigh-secrets":    "author reviewer lead person admin hook",
	"note-commit":      "author reviewer lead person",
	"note-checks":      "author reviewer lead person",
	"pass-landing":     "author reviewer lead person",
	"preview-disposal": "author reviewer lead person",
	"dispose":          "author reviewer lead person",
	"add-defect":       "author reviewer lead person",
	"attend":           "author reviewer lead person",
	"join":             "reviewer lead person",
	"leave":            "reviewer lead person",
	"verdict":          "reviewer lead person",
	"preview-act":      "lead person",
	"act":              "lead person",
	"pause":            "person",
	"resume":           "person",
	"forget":           "person",
	"preview-grant":    "person",
	"grant":            "person",
	"add-project":      "admin",
	"list-projects":    "admin",
	"set-settings":     "admin",
	"create-token":     "admin",
	"list-tokens":      "admin",
	"revoke-token":     "admin",
	"import":           "admin",
	"restore":          "admin",
	"export":           "author reviewer lead person admin",
	"imported":         "author reviewer lead person admin",
	"settings":         "author reviewer lead person admin",
	"progress":         "author reviewer lead person admin",
	"candidate":        "author reviewer lead person admin",
	"raised":           "author reviewer lead person admin",
	"paused":           "author reviewer lead person admin",
	"defect":           "author reviewer lead person admin",
	"defects":          "author reviewer lead person admin",
	"roster":           "author reviewer lead person admin",
	"seats":            "author reviewer lead person admin",
	"brief":            "author reviewer lead person admin",
	"green-checks":     "author reviewer lead person admin",
	"decide-landing":   "author reviewer lead person admin",
	"show":             "author reviewer lead person admin",
	"show-change":      "author reviewer lead person admin",
	"evidence":         "author reviewer lead person admin",
	"patch":            "author reviewer lead person admin",
	"packet":           "author reviewer lead person admin",
	"excerpt":          "author reviewer lead person admin",
	"latest":           "author reviewer lead person admin",
	"inbox":            "author reviewer lead person admin",
	"revision":         "author reviewer lead person admin",
	"log":              "author reviewer lead person admin",
	"stats":            "author reviewer lead person admin",
	"audit":            "author reviewer lead person admin",
}

func TestEveryRouteWithEveryToken(t *testing.T) {
	s := plainSite(t)
	strangers := map[string]string{"no token": "", "a wrong token": "seconder_" + strings.Repeat("a", 26), "a token's id": s.token("one", "person", "shop").ID}
	own, foreign := map[string]string{}, map[string]string{}
	for _, scope := range record.Scopes() {
		name, revoked := string(scope), s.token("gone", scope, "shop")
		must(s.backend.RevokeToken(t.Context(), revoked.ID))
		strangers["a revoked "+name] = revoked.Secret
		if own[name] = s.token(name, scope, "shop").Secret; scope != record.ScopeAdmin {
			foreign[name] = s.token(name, scope, "mill").Secret
		}
	}

	untried := maps.Clone(may)
	for _, route := range s.server.Routes() {
		allowed := strings.Fields(may[route.Name])
		if delete(untried, route.Name); len(allowed) == 0 {
			t.Errorf("the route %s is missing from this test's table", route.Name)
			continue
		}
		try := func(who, secret string, want ...int) {
			status, answer := s.post(secret, route, `{"input": {}}`)
			if !slices.Contains(want, status) || (status != http.StatusOK && !strings.Contains(answer, `"detail":"`)) {
				t.Errorf("%s with %s: want %v, got %d %s", route.Name, who, want, status, answer)
			}
		}
		unchanged := s.storesNothing()
		for who, secret := range strangers {
			try(who, secret, http.StatusUnauthorized)
		}
		for scope, secret := range foreign {
			if route.Name != "whoami" {
				try("another project's "+scope, secret, http.StatusForbidden)
			}
		}
		for scope, secret := range own {
			if !slices.Contains(allowed, scope) {
				try(scope, secret, http.StatusForbidden)
			}
		}
		unchanged()
		// The desk refuses most empty inputs, which shows that the request reached it.
		for _, scope := range allowed {
			try(scope, own[scope], http.StatusOK, http.StatusUnprocessableEntity)
		}
	}
	if len(untried) > 0 {
		t.Errorf("the server lacks the routes %v", slices.Sorted(maps.Keys(untried)))
	}
}
