package council

import (
	"strings"
	"testing"
)

func TestReviewer(t *testing.T) {
	const flaky = "Fix the flaky cache test on Linux"
	for _, c := range []struct {
		first, second string
		want          Decision
		says          string
	}{
		{flaky, "fix the `flaky` cache-test on linux! ✔️", Reject, "repeats"},
		{"Tidy the café page", "Tidy the cafe\u0301 page", Reject, "repeats"},
		{"Allow 1,000 rows", "Allow 1000 rows", Reject, "repeats"},
		{flaky, "Fix the flaky cache tests on Linux CI", Hold, "% like"},
		{flaky, flaky + ", then write up what caused it for the team", Hold, "contains"},
		{flaky, "flaky cache test", Hold, "is contained in"},
		{flaky, "cache test", Pass, ""},
		{"Fix", "fix", Pass, "long enough"},
		{"Support C++", "Support C#", Pass, ""},
		{"Reject a size < 0", "Reject a size > 0", Pass, ""},
		{"Require Go 1.23", "Require Go 12.3", Pass, ""},
		{"Migrate the orders API to v1", "Migrate the orders API to v2", Pass, ""},
		{"Add unit tests for the package internal/git", "Add unit tests for the package internal/gate", Pass, ""},
		{"Fix the flaky cache_test.go on Linux", "Fix the flaky pkg/cache_test.go on Linux", Hold, "% like"},
		{"결제 화면의 버튼 색상을 v2로 맞추기", "결제 화면의 버튼 색상을 v2에 맞추기", Hold, "% like"},
		{"Fix #12", "Stop the crash (issue 12).", Hold, `"issue 12"`},
		{"See https://example.com/acme/shop/issues/12#top", "로그인 오류 #12를 고치기", Hold, `"#12"`},
		{"Resolve SHOP-7", "Stop the crash of shop-7", Hold, `"shop-7"`},
		{"Fix acme/shop#12", "Stop the crash in acme/site#12", Pass, ""},
		{"Fix #12", "Stop the crash in #123", Pass, ""},
		{"Read UTF-8 names on node-22", "Time the UTF-8 writer under node-22", Pass, ""},
		{"Set the offset to -1", "Set the offset to 1", Pass, ""},
		{"Fix the cache, e.g. by locking writes", "Fix the cache, i.e. by locking writes", Hold, "% like"},
		{"Fix issue no. 12", "Close out #12", Hold, `"#12"`},
		{"Fix #12/#13", "Resolve #13 now", Hold, `"#13"`},
		{"Fix issues 11, 12 and 13", "Resolve #13 now", Hold, `"#13"`},
		{"Fix issue 12 and 13 typos", "Resolve #13 now", Pass, ""},
		{"Resolve #12 now", "12번 이슈를 수정", Hold, `"12번 이슈"`},
		{"Resolve #12 now", "이슈12 수정", Hold, `"이슈 12"`},
		{"See https://example.com/acme/issue/ENG-12/slow-start", "Resolve ENG-12", Hold, `"ENG-12"`},
		{"Port to ARM-64", "Time the parser on ARM-64", Pass, ""},
		{"Explain step #1", "Shorten rule #1", Pass, ""},
	} {
		v := check(t, set(packet("a", c.first), packet("b", c.second))).Council.Verdicts[1]
		if s := v.Stances[1]; v.Decision != c.want || !strings.Contains(s.Reason, c.says) || (s.Peer == "a") != (c.want != Pass) {
			t.Errorf("%q after %q: want %s, got %s: %+v", c.second, c.first, c.want, v.Decision, s)
		}
	}
}

func TestRunningLanesArePeersWhereverTheyStand(t *testing.T) {
	c := check(t, set(packet("near", "Fix the flaky cache tests"), packet("same", "Fix the flaky cache test"),
		packet("bound", "Fix the flaky cache test", address), packet("pending", "Deploy the site", `"mode": "pending"`, creation))).Council
	for i, want := range []Decision{Hold, Reject, NotEvaluated, NotEvaluated} {
		if v := c.Verdicts[i]; v.Decision != want || i < 2 && v.Stances[1].Peer != "bound" || i >= 2 && len(v.Stances) > 0 {
			t.Errorf("want %s, got %+v", want, v)
		}
	}
}

func TestStances(t *testing.T) {
	const (
		work = `"work": {"objective": "Deploy the site to production", "criteria": [1, "Push the branch", "Open a PR"], "writeScope": ["a"], "base": "main", "branch": "w/a"}`
		lead = "CEO-OBJECTIVE REVIEWER-NO-PEERS QA-CRITERIA "
	)
	for plan, want := range map[string]string{
		scoped("a", "src"):    "hold CEO-NO-OBJECTIVE REVIEWER-NO-OBJECTIVE QA-EVIDENCE CSO-NONE",
		packet("a", "", work): "hold " + lead + "CSO-OUTBOUND-push CSO-OUTBOUND-pr CSO-OUTBOUND-deploy",
		packet("a", "", work, `"authority": {"push": true, "outbound": ["deploy"]}`):                 "hold " + lead + "CSO-OUTBOUND-pr",
		packet("a", "", work, `"authority": {"push": true, "openPr": true, "outbound": ["deploy"]}`): "pass " + lead + "CSO-DECLARED",
	} {
		c := check(t, plan).Council
		got := string(c.Verdicts[0].Decision)
		for _, s := range c.Verdicts[0].Stances {
			got += " " + s.Rule
		}
		if got != want || !strings.Contains(c.Next, "never an approval") {
			t.Errorf("want %s, got %s; next: %s", want, got, c.Next)
		}
	}
}
