package mockmodel_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"seconder/test/mockmodel"
)

func post(t *testing.T, client *http.Client, address, body string) (status int, text string) {
	t.Helper()
	response, err := client.Post(address, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	all, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(all)
}

// That the real CLIs accept these replies is shown in test/realcli.
func TestEachDialectIsReadAndAnswered(t *testing.T) {
	for path, body := range map[string]string{
		"/v1/messages": `{"tools":[{"name":"look"}],"messages":[{"role":"user","content":"hello"},
			{"role":"user","content":[{"type":"tool_result","content":"seen"}]}]}`,
		"/v1/responses": `{"input":[{"type":"additional_tools","tools":[{"name":"look"}]},{"role":"user","content":"hello"},
			{"type":"function_call_output","output":"seen"}]}`,
		"/v1/chat/completions": `{"tools":[{"function":{"name":"look"}}],"messages":[{"role":"user","content":"hello"},
			{"role":"tool","content":"seen"}]}`,
		"/v1beta/models/m:streamGenerateContent": `{"tools":[{"functionDeclarations":[{"name":"look"}]}],
			"contents":[{"parts":[{"text":"hello"},{"functionResponse":{"response":"seen"}}]}]}`,
	} {
		const awkward = "marked \"100%\"\n"
		for _, step := range []mockmodel.Step{{Text: awkward}, {Shell: awkward}, {Tool: "look", Args: map[string]string{"at": awkward}}} {
			server := mockmodel.Start(func(mockmodel.Request) mockmodel.Step { return step })
			status, stream := post(t, server.Client(), server.URL+path, body)
			server.Close()
			if status != http.StatusOK || !strings.Contains(stream, "marked") {
				t.Fatalf("%s: got %d, %s", path, status, stream)
			}
			for line := range strings.Lines(stream) {
				if data, found := strings.CutPrefix(line, "data: "); found && data != "[DONE]\n" && !json.Valid([]byte(data)) {
					t.Errorf("%s: not JSON: %s", path, data)
				}
			}
			r := server.Requests()[0]
			if !slices.Equal(r.Tools, []string{"look"}) || len(r.Results) != 1 || !strings.Contains(r.Results[0], "seen") || !strings.Contains(r.Text, "hello") {
				t.Errorf("%s: read %+v", path, r)
			}
		}
	}
}

func TestItFailsOnCueAndIsNoProxy(t *testing.T) {
	server := mockmodel.Start(func(mockmodel.Request) mockmodel.Step {
		return mockmodel.Step{Status: http.StatusTooManyRequests, Text: "slow down"}
	})
	defer server.Close()
	address := server.URL + "/v1/messages"
	if status, text := post(t, server.Client(), address, "{}"); status != http.StatusTooManyRequests || !strings.Contains(text, "slow down") {
		t.Errorf("got %d, %s", status, text)
	}
	proxied := &http.Client{Transport: &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(server.URL) }}}
	if status, _ := post(t, proxied, address, "{}"); status != http.StatusNotFound || len(server.Requests()) != 1 {
		t.Errorf("as a proxy: got %d after %d requests", status, len(server.Requests()))
	}
}
