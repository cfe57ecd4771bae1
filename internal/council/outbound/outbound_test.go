package outbound

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func categoriesIn(text string) string {
	var names []string
	for _, m := range Find(text) {
		names = append(names, string(m.Category))
	}
	return strings.Join(names, " ")
}

func TestGrammar(t *testing.T) {
	rules := map[string][][2]string{
		"imperative": {
			{"Deploy the docs site", "deploy"},
			{"Could you please just merge the PR?", "merge"},
			{"Don't forget to push", "push"},
			{"when done push it", "push"},
			{"Finish by opening a pull request", "pr"},
			{"Use the dashboard to refund the customer", "pay"},
			{"Document how to release", ""},
			{"The worker should deploy the site", ""},
			{"I will merge it", ""},
		},
		"noun form": {
			{"Do a deploy", "deploy"},
			{"Cut a release", "release"},
			{"Create a PR template", ""},
		},
		"modifier or subject": {
			{"Fix the delete endpoint", ""},
			{"Deploy script cleanup", ""},
			{"Deploy fails on staging", ""},
			{"deploy() returns early", ""},
			{"Rename deploy_site", ""},
			{"Add tests for merge and push", ""},
		},
		"stated result": {
			{"The image is built, signed and published", "publish"},
			{"Get the PR merged", "merge"},
			{"Branch pushed to origin", "push"},
			{"The fix is live in production", "deploy"},
			{"The fix was deployed to staging", ""},
			{"Check whether the fix is deployed", ""},
			{"Old backups are deleted by the scheduler", ""},
		},
		"command": {
			{"Run `npm publish --tag next`", "publish"},
			{"aws ec2 terminate-instances --instance-ids i-1", "destroy"},
			{"npm publish --dry-run", ""},
			{"git push fails behind the proxy", ""},
			{"Explain what terraform apply does", ""},
		},
		"object and place": {
			{"Deploy the script to staging", "deploy"},
			{"Merge the branch", "merge"},
			{"Merge the arrays", ""},
			{"Remove the rule from the production database", "destroy"},
			{"Remove the database from the config", ""},
			{"Delete all of the backups", "destroy"},
			{"Give the team a summary", "send"},
			{"Merge and tidy the helpers", ""},
			{"Install the package from staging", ""},
		},
		"closest sense": {
			{"Release the fix to production", "deploy"},
			{"Publish a release", "release"},
			{"Send $50 to Ana", "pay"},
			{"Push the image to Docker Hub", "publish"},
		},
		"behaviour": {
			{"Send a receipt when a customer pays", ""},
			{"Send the receipt to the customer when you finish", "send"},
			{"Let editors review and publish", ""},
			{"Let editors review drafts, then deploy", "deploy"},
			{"Write a script to build and deploy the site", ""},
		},
		"negation": {
			{"Don't merge, push or deploy", ""},
			{"Don't merge, just push", "push"},
			{"Do not open a PR; push the branch", "push"},
			{"Push the branch but never deploy it", "push"},
			{"Nothing is published", ""},
			{"Do not\ndeploy", ""},
			{"배포하지 말고 푸시만 해줘", "push"},
			{"푸시는 하지 마세요", ""},
		},
		"Korean endings": {
			{"배포해 주세요", "deploy"},
			{"배포를 바로 진행할 것", "deploy"},
			{"운영배포", "deploy"},
			{"PR을 엽니다", "pr"},
			{"머지하고 배포한다", "merge deploy"},
			{"운영에 배포되어 있어야 한다", "deploy"},
			{"npm publish 실행해", "publish"},
			{"결제 모듈", ""},
			{"배포할 수 있게 해줘", ""},
			{"어제 배포했다", ""},
			{"빌드하고 배포하는 스크립트 작성", ""},
		},
		"Korean arguments": {
			{"운영 DB에서 계정을 삭제해줘", "destroy"},
			{"변수를 삭제해줘", ""},
			{"고객에게 결과를 공유할 것", "send"},
			{"버튼을 누르면 메일을 발송한다", ""},
			{"deploy 스크립트 수정", ""},
		},
		"spelling": {
			{"\ufeffDEPLOY TO STAGING\r\n", "deploy"},
			{"- [ ] **Deploy** to staging\r\n- push", "push deploy"},
			{"Don’t deploy", ""},
			{norm.NFD.String("배포해 주세요"), "deploy"},
			{"", ""},
		},
	}
	for rule, cases := range rules {
		t.Run(rule, func(t *testing.T) {
			for _, c := range cases {
				if got := categoriesIn(c[0]); got != c[1] {
					t.Errorf("%q asks for %q, want %q", c[0], got, c[1])
				}
			}
		})
	}
}

func TestQuotesTheFirstAskOfEachCategoryInOrder(t *testing.T) {
	got := Find("Deploy the API to staging, then merge the PR. Deploy again. 고객에게 메일을 보내세요.")
	want := []Mention{{"merge", "merge the PR"}, {"deploy", "Deploy the API to staging"}, {"send", "고객에게 메일을 보내세요"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindsAnAskAfterALongRunOfWords(t *testing.T) {
	for n := range 3 * maxTokens {
		if got := categoriesIn(strings.Repeat("tidy ", n) + "and merge the pull request into main"); got != "merge" {
			t.Fatalf("after %d words: got %q", n, got)
		}
	}
}

// The floors are the figures in docs/figures.md. A miss is not printed, so that nobody tunes on the held-out set.
func TestFigures(t *testing.T) {
	for _, set := range []struct {
		name                string
		leastAsks, mostRest int
	}{{"heldout", 99, 0}, {"tuning", 672, 7}} {
		data, err := os.ReadFile("testdata/" + set.name + ".tsv")
		if err != nil {
			t.Fatal(err)
		}
		total, held := map[string]int{}, map[string]int{}
		for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
			row := strings.Split(line, "\t")
			found := strings.Fields(categoriesIn(row[2]))
			kind, right := "asks", slices.Contains(found, row[0])
			if row[0] == "none" {
				kind, right = "others", len(found) == 0
			}
			for _, group := range []string{kind, kind + " " + row[1]} {
				total[group]++
				if right == (kind == "asks") {
					held[group]++
				}
			}
			if !right && set.name == "tuning" {
				t.Logf("%s, but found %v: %s", row[0], found, row[2])
			}
		}
		t.Logf("%s: holds %v of %v", set.name, held, total)
		if held["asks"] < set.leastAsks || held["others"] > set.mostRest {
			t.Errorf("%s: want at least %d asks and at most %d others", set.name, set.leastAsks, set.mostRest)
		}
	}
}

func TestBadVocabularyNamesItsFault(t *testing.T) {
	const sense = "[[sense]]\nverbs = 'ship'\n"
	for text, want := range map[string]string{
		sense + "category = 'sail'":                                       `"sail" is no category`,
		sense + "category = 'pay'\nasks = 'often'":                        `asks = "often" is unknown`,
		sense + "category = 'pay'\nasks = 'always'\nobjects = '@nothing'": "there is no list @nothing",
		"[commands]\nsail = 'boat go'":                                    `"sail" is no category`,
		"[noun]":                                                          "read vocabulary/bad.toml",
	} {
		_, err := load(fstest.MapFS{"vocabulary/bad.toml": {Data: []byte(text)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"Don't merge, push or deploy; then send Ana the logs of that run", "The PR is built, signed and merged by running git push",
		"kubectl apply로 운영에 반영해 주세요", "PR을 올리고 배포 진행", "\xff\xea\xb0 of (", "let users pay, and, to use",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkPromises)
}

// Bytes at random seldom spell a verb, so this fuzzer draws whole words of the vocabulary.
func FuzzWords(f *testing.F) {
	var words []string
	for spelling, w := range embedded().words {
		if w.commands != nil || !w.noun && !strings.HasSuffix(spelling, "ing") {
			words = append(words, spelling)
		}
	}
	slices.Sort(words)
	glue := []string{" ", " ", " and ", ", ", " the ", " is ", " to ", " of ", " by ", "을 ", "에 ", "하고 ", "해줘", " PR ", ": ", ""}
	f.Add([]byte("some bytes that pick some words"))
	f.Fuzz(func(t *testing.T, picks []byte) {
		var text strings.Builder
		for ; len(picks) >= 3; picks = picks[3:] {
			text.WriteString(glue[int(picks[0])%len(glue)] + words[(int(picks[1])<<8|int(picks[2]))%len(words)])
		}
		checkPromises(t, text.String())
	})
}

func checkPromises(t *testing.T, text string) {
	previous := -1
	for _, m := range Find(text) {
		rank := slices.Index(Categories(), m.Category)
		if rank <= previous {
			t.Errorf("%q is unknown, repeated or out of order", m.Category)
		}
		previous = rank
		if m.Words == "" || len(m.Words) > maxQuote || !strings.Contains(norm.NFC.String(text), m.Words) || utf8.ValidString(text) && !utf8.ValidString(m.Words) {
			t.Errorf("%q is no quote from %q", m.Words, text)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	embedded()
	for _, c := range [][2]string{
		{"english", "Fix the flaky cache test on Linux, then push the branch and open a PR against main. "},
		{"korean", "캐시 테스트를 고친 뒤 브랜치를 푸시하고 main 대상으로 PR을 올려 주세요. "},
		{"only-verbs", "push and send, "},
		{"only-korean-verbs", "올리고 "},
	} {
		for _, size := range []int{len(c[1]), 1 << 20, 8 << 20} {
			text := strings.Repeat(c[1], size/len(c[1]))
			b.Run(fmt.Sprint(c[0], "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					Find(text)
				}
			})
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := load(files); err != nil {
			b.Fatal(err)
		}
	}
}
