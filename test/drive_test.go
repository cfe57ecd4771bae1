package test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"seconder/internal/sys/forge"
	"seconder/test/forges"
	"seconder/test/world"
)

const drivePolicy = "drive: {merge: squash, people: [lead]}\n"

// driving gives a world the forge and one person to page, and returns how many pages have linked to a pull request.
func driving(t *testing.T, w *world.World, repo forges.Repo, more string) (pages func() int) {
	w.AddReviewer("rev", "acme")
	repo.Commit("main", forges.Files{".seconder.yml": drivePolicy})
	text, err := os.ReadFile(w.Config)
	if err != nil {
		t.Fatal(err)
	}
	entry := repo.Entry()
	w.Write("/", world.Files{w.Path("bin/page"): "#!/bin/sh\ngrep -q 'url.:.http.*/pull' && echo page >>" + w.Path("pages") + "\n", w.Config: fmt.Sprintf(
		"%s\nforges: {%s: {kind: %s, url: %q, token_env: %s%s}}\npages: {lead: {command: [page]}}\n", text, entry.Repository, entry.Kind, entry.URL, entry.TokenEnv, more)})
	w.Env = append(w.Env, entry.TokenEnv+"="+repo.Token())
	return func() int {
		text, _ := os.ReadFile(w.Path("pages"))
		return strings.Count(string(text), "page")
	}
}

func TestTheDriveOnARealGitea(t *testing.T) {
	t.Parallel()
	repo, w := forges.StartGitea(t), world.New(t)
	pages := driving(t, w, repo, "")
	repo.Protect("seconder")
	w.Process().In(w.Root).Git("clone", "-q", repo.CloneURL(), "shop")
	w.Reviewer("rev").Will(world.Answer{Risk: "high", If: "DROP TABLE"})
	low := repo.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "package shop\n"}})
	high := repo.OpenPull("author", forges.NewPull{Files: forges.Files{"tips.sql": "DROP TABLE tips;\n"}})
	held := repo.OpenPull("author", forges.NewPull{Files: forges.Files{"tax.go": "package tax\n"}})
	repo.Label("lead", held, "hold-for-review")
	driveUntil := func(merged int) {
		w.Until("the merge", func() bool {
			w.Process().Run("seconder", "drive", "--once").Exits(0)
			return repo.Merged(merged)
		})
	}
	w.Process().Run("seconder", "drive", "--dry-run").Exits(0).Says("would: submit")
	w.Reviewer("rev").WasCalled(0)

	driveUntil(low)
	w.Process().Run("seconder", "drive", "--once").Exits(0).Says("risk-high").Says("lead applied the label")
	for _, n := range []int{high, held} {
		if repo.Merged(n) || repo.Status(repo.Head(n), "seconder").Result != forge.Pending || !slices.Contains(repo.Labels(n), "hold-for-review") || len(repo.Comments(n)) != 1 {
			t.Fatalf("pull request %d is not held, with its status, label and one comment", n)
		}
	}
	repo.Comment("lead", high, "/seconder clear "+repo.Head(high))
	driveUntil(high)
	if repo.Merged(held) || pages() != 1 {
		t.Fatalf("the labelled one merged: %t; pages: %d", repo.Merged(held), pages())
	}
	repo.Unlabel("lead", held, "hold-for-review")
	driveUntil(held)
	w.Reviewer("rev").WasCalled(3)
}

func TestASignedWebhookWakesAServersDrive(t *testing.T) {
	t.Parallel()
	repo, w := forges.NewGitHub(t).Listen(), world.New(t)
	driving(t, w, repo, ", project: shop, webhook_secret_env: HOOK_SECRET")
	w.Env = append(w.Env, "HOOK_SECRET=made-up")
	w.Process().In(w.Root).Run("seconder", "project", "add", "shop", repo.CloneURL(), "--database", w.Path("server.db")).Exits(0)
	s := w.Serve("")
	n := repo.OpenPull("author", forges.NewPull{Files: forges.Files{"fee.go": "package shop\n"}})
	for secret, want := range map[string]int{"another": http.StatusUnauthorized, "made-up": http.StatusAccepted} {
		body, mac := []byte(`{"action": "opened"}`), hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		req, _ := http.NewRequest(http.MethodPost, s.URL+"/v1/projects/shop/webhook", bytes.NewReader(body))
		req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		res, err := http.DefaultClient.Do(req)
		if err != nil || res.Body.Close() != nil || res.StatusCode != want {
			t.Fatalf("signed with %s: %v, %v", secret, res, err)
		}
	}
	w.Until("the merge", func() bool { return repo.Merged(n) })
	w.Reviewer("rev").WasCalled(1)
	if log := s.SoFar().Stderr; strings.Contains(log, repo.Token()) || strings.Contains(log, "made-up") {
		t.Errorf("a secret is in the log:\n%s", log)
	}
}

func TestAPersonInTheDrivesCloneEndsItsHolds(t *testing.T) {
	t.Parallel()
	repo, w := forges.NewGitHub(t).Listen(), world.New(t)
	pages := driving(t, w, repo, "")
	w.Process().In(w.Root).Git("clone", "-q", repo.CloneURL(), "shop")
	end := func(n int, rule string, command ...string) {
		var out struct{ Pulls []struct{ Candidate string } }
		held := w.Process().Run("seconder", "drive", "--once", "--json").Exits(0).Says(rule)
		if err := json.Unmarshal([]byte(held.Stdout), &out); err != nil {
			t.Fatal(err)
		}
		w.Person().Run("seconder", append(command, out.Pulls[0].Candidate)...).Exits(0)
		if w.Process().Run("seconder", "drive", "--once").Exits(0); !repo.Merged(n) {
			t.Fatalf("%s did not end %s", command[0], rule)
		}
	}
	end(repo.OpenPull("stranger", forges.NewPull{Fork: true, Files: forges.Files{"a.go": "package a\n"}}), "from a fork", "clear")
	repo.Commit("main", forges.Files{".seconder.yml": "drive: {merge: squash, stall: 1ms}\n"})
	w.Reviewer("rev").Will(world.Answer{Raw: new("no verdict"), If: "package b"})
	end(repo.OpenPull("author", forges.NewPull{Files: forges.Files{"b.go": "package b\n"}}), "reviewer-silent", "waive", "--reason", "seen")
	if pages() != 2 {
		t.Errorf("pages: %d", pages())
	}
}

func TestADirectPushOfAClosedPullRequestCallsAPerson(t *testing.T) {
	t.Parallel()
	repo, w := forges.NewGitHub(t).Listen(), world.New(t)
	driving(t, w, repo, "")
	w.Process().In(w.Root).Git("clone", "-q", repo.CloneURL(), "shop")
	w.Reviewer("rev").Will(world.Answer{Risk: "high"})
	n := repo.OpenPull("author", forges.NewPull{Branch: "tips", Files: forges.Files{"tips.sql": "DROP TABLE tips;\n"}})
	w.Process().Run("seconder", "drive", "--once").Exits(0).Says("risk-high")
	repo.Close(n)
	w.Process().Run("seconder", "drive", "--once").Exits(0)
	if inbox := w.Person().Run("seconder", "inbox", "--json").Exits(0).Stdout; strings.Contains(inbox, "risk-high") {
		t.Fatalf("a closed pull request waits for a person:\n%s", inbox)
	}

	w.Process().Run("seconder", "init").Exits(0)
	w.Process().Git("fetch", "-q", "origin", fmt.Sprintf("refs/pull/%d/head:tips", n))
	w.Process().Git("switch", "-q", "tips")
	w.Process().Push().Fails().Says("risk")
	w.Person().Run("seconder", "inbox", "--json").Exits(0).Says("risk-high")
	w.Reviewer("rev").WasCalled(1)
}
