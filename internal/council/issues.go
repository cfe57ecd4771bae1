package council

import (
	"slices"
	"strings"
	"unicode"
)

// issue is a mention of an item in a tracker.
type issue struct {
	words string
	// key is "#12" or "proj-12", and repo is "owner/name" if the mention gives one.
	key, repo string
	// doubtful is set for a key in lower case, which could as well be node-22. Two of those do not match.
	doubtful bool
}

// The words that make a number an issue, those that make #1 something else, and the names that only look like a tracker's.
const (
	issueWords    = " issue issues ticket 이슈 티켓 "
	countingWords = " step part phase rule option item lane case attempt color colour "
	standards     = " aes agpl apache bsd cp crc cwe ecma es fips gpl gpt hmac http ieee ipv iso koi lgpl md mpl p pep rfc rsa sha ssl tls ucs utc utf x "
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func isNumber(s string) bool { return s != "" && strings.TrimFunc(s, isDigit) == "" }

// issuesIn finds #12, owner/name#12, issue 12, PROJ-12, and links to those.
func issuesIn(text string) (found []issue) {
	before := ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !isASCIILetter(r) && !isDigit(r) && !strings.ContainsRune("#/-_.", r) && !unicode.Is(unicode.Hangul, r)
	}) {
		// A Korean particle or counter follows a number without a space.
		if bare := strings.TrimRightFunc(word, func(r rune) bool { return !isASCIILetter(r) && !isDigit(r) }); bare != "" {
			word = bare
		}
		if strings.ContainsFunc(word, isDigit) {
			if i := readIssue(word, before); i.key != "" {
				found = append(found, i)
			}
		}
		before = word
	}
	return found
}

func readIssue(word, before string) issue {
	lower := strings.ToLower(word)
	announced := among(issueWords, strings.ToLower(before))
	if isNumber(word) && announced {
		return issue{words: before + " " + word, key: "#" + word}
	}
	page, number, _ := strings.Cut(lower, "#")
	if isNumber(number) && number[0] != '0' && !among(countingWords, strings.ToLower(before)) {
		if !strings.Contains(page, "/") {
			page = ""
		}
		return issue{words: word, key: "#" + number, repo: page}
	}
	segments := strings.Split(strings.Replace(page, "/-/", "/", 1), "/")
	if at := slices.Index(segments, "issues"); at >= 2 && at+1 < len(segments) && isNumber(segments[at+1]) {
		return issue{words: strings.TrimLeft(word, "/"), key: "#" + segments[at+1], repo: segments[at-2] + "/" + segments[at-1]}
	}
	word = word[strings.LastIndexByte(word, '/')+1:]
	written, number, _ := strings.Cut(word, "-")
	switch project := strings.ToLower(written); {
	case !isNumber(strings.NewReplacer("-", "", ".", "").Replace(number)) || len(project) < 2 || !isASCIILetter(rune(project[0])) || among(standards, project):
		return issue{}
	case project == "gh" || among(issueWords, project):
		return issue{words: word, key: "#" + number}
	default:
		return issue{words: word, key: project + "-" + number, doubtful: !announced && written != strings.ToUpper(written)}
	}
}

// issueIndex holds the first lane to name each issue.
type issueIndex map[issueKey]int

type issueKey struct{ key, repo string }

// anywhere files every mention of a key, whatever its repository.
const anywhere = "*"

func (x issueIndex) add(lane int, issues []issue) {
	file := func(k issueKey) {
		if _, known := x[k]; !known {
			x[k] = lane
		}
	}
	for _, i := range issues {
		if file(issueKey{i.key, anywhere}); !i.doubtful {
			file(issueKey{i.key, i.repo})
		}
	}
}

// find returns the first of the issues that a lane has named. A bare #12 is that of any repository.
func (x issueIndex) find(issues []issue) (_ issue, lane int, found bool) {
	for _, i := range issues {
		repos := []string{i.repo, ""}
		if i.repo == "" && !i.doubtful {
			repos = []string{anywhere}
		}
		for _, repo := range repos {
			if lane, found = x[issueKey{i.key, repo}]; found {
				return i, lane, true
			}
		}
	}
	return issue{}, 0, false
}
