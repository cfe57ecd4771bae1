package forge_test

import (
	"errors"
	"net/http"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"seconder/internal/sys/config"
	"seconder/internal/sys/forge"
	"seconder/test/forges"
)

func host(t *testing.T, client *http.Client, token string) forge.Host {
	return forge.Host{Client: client, Getenv: func(name string) string { return map[string]string{forges.TokenEnv: token}[name] }, Cache: t.TempDir()}
}

// must fails the test with a panic, since it cannot be given the test beside a call's results.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	if _, is := errors.AsType[*forge.Refusal](err); !is {
		t.Fatalf("got %v, want a refusal", err)
	}
	mentions(t, err, words...)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func pageOf(r forges.Repo) int {
	return map[string]int{config.GitHub: 100, config.Gitea: forges.GiteaPage}[r.Entry().Kind]
}

func change(r forges.Repo, file string) int {
	return r.OpenPull("author", forges.NewPull{Files: forges.Files{file: "package shop\n"}})
}

func git(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}
