package council

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// issue is a mention of an item in a tracker.
type issue struct {
	words string
	// key is "#12" or "proj-12", and repo is "owner/name" if the mention gives one.
	key, repo string
	// doubtful is set for a key in lower case, which could as well be node-22. Two of those do not match.
	doubtful bool
}

// Each of these lists has a space at both ends, as among needs.
const (
	// issueWords make a number an issue.
	issueWords = " issue issues ticket tickets 이슈 티켓 "
	// joiningWords join a list of issues.
	joiningWords = " and or "
	// countingWords make #1 something other than an issue.
	countingWords = " step part phase rule option item lane case attempt color colour "
	// standards are the names that only look like the name of a project in a tracker.
	standards = " aes agpl amd apache arm base bsd covid cp crc cwe ecma es fips gpl gpt hmac http ieee ipv iso koi " +
		"lgpl md mpl p pep rfc rsa sha ssl tls ucs utc utf x "
)

func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func isNumber(s string) bool { return s != "" && strings.TrimFunc(s, isDigit) == "" }

// issuesIn finds #12, owner/name#12, issue 12, PROJ-12, and links to those.
func issuesIn(text string) []issue {
	var found []issue
	words := issueTokens(text)
	before := ""
	for n, word := range words {
		lower := strings.ToLower(word)
		// Korean may put the number first: 12번 이슈.
		if isNumber(word) && n+2 < len(words) && words[n+1] == "번" && among(issueWords, words[n+2]) {
			found = append(found, issue{words: word + "번 " + words[n+2], key: "#" + word})
			continue
		}
		if strings.ContainsFunc(word, isDigit) {
			if i := readIssue(word, before); i.key != "" {
				found = append(found, i)
			}
		}
		// The word that announces an issue carries on past "no" or "number", and a plural covers each number of its list.
		lead := strings.ToLower(before)
		inList := strings.HasSuffix(lead, "s") && (isNumber(word) || among(joiningWords, lower))
		carriesOn := among(issueWords, lead) && (lower == "no" || lower == "number" || inList)
		if !carriesOn {
			before = word
		}
	}
	return found
}

// issueTokens splits text into words, and parts #12/#13 and a Korean word from what it is written onto.
func issueTokens(text string) []string {
	var words []string
	rest := strings.ReplaceAll(text, "/#", " #")
	rest = strings.ReplaceAll(rest, "-#", " #")
	for rest != "" {
		inWord := func(r rune) bool { return isASCIILetter(r) || isDigit(r) || strings.ContainsRune("#/-_.", r) }
		first, size := utf8.DecodeRuneInString(rest)
		if isHangul(first) {
			inWord = isHangul
		}
		tail := strings.TrimLeftFunc(rest, inWord)
		word := strings.TrimRight(rest[:len(rest)-len(tail)], "#/-_.")
		rest = rest[max(len(rest)-len(tail), size):]
		if word == "" {
			continue
		}
		for _, noun := range []string{"이슈", "티켓"} {
			if strings.HasPrefix(word, "번"+noun) {
				words = append(words, "번")
				word = word[len("번"):]
			}
			// After a number, the noun may carry a particle.
			if strings.HasPrefix(word, noun) && len(words) > 0 && words[len(words)-1] == "번" {
				word = noun
			}
		}
		words = append(words, word)
	}
	return words
}

func isHangul(r rune) bool { return unicode.Is(unicode.Hangul, r) }

// readIssue reads a word, given the word before it. The result has no key if the word is no issue.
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
		repo := segments[at-2] + "/" + segments[at-1]
		return issue{words: strings.TrimLeft(word, "/"), key: "#" + segments[at+1], repo: repo}
	}
	// A link may go on after the key, with the title.
	at := slices.IndexFunc(segments, func(s string) bool { return s == "issue" || s == "browse" })
	if at >= 0 && at+2 < len(segments) {
		return readIssue(segments[at+1], "issue")
	}
	word = word[strings.LastIndexByte(word, '/')+1:]
	written, number, _ := strings.Cut(word, "-")
	project := strings.ToLower(written)
	numbered := isNumber(strings.NewReplacer("-", "", ".", "").Replace(number))
	isProject := len(project) >= 2 && isASCIILetter(rune(project[0])) && !among(standards, project)
	switch {
	case !numbered || !isProject:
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
		file(issueKey{i.key, anywhere})
		if !i.doubtful {
			file(issueKey{i.key, i.repo})
		}
	}
}

// find returns the first of the issues that a lane has named, and that lane. A bare #12 matches in any repository.
func (x issueIndex) find(issues []issue) (issue, int, bool) {
	for _, i := range issues {
		repos := []string{i.repo, ""}
		if i.repo == "" && !i.doubtful {
			repos = []string{anywhere}
		}
		for _, repo := range repos {
			if lane, found := x[issueKey{i.key, repo}]; found {
				return i, lane, true
			}
		}
	}
	return issue{}, 0, false
}
