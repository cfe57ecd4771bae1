package objection

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// essence returns a line without a byte-order mark, the white space around it, or a comment after its code.
func essence(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	for _, mark := range []string{" // ", " # ", " -- "} {
		code, comment, found := strings.Cut(text, mark)
		if found && !isComment(text) && !strings.ContainsAny(comment, "\"'`") {
			return code
		}
	}
	return text
}

// hash is FNV-1a of a line's essence, without its white space. It is a stored format.
func hash(text string) record.Line {
	sum := uint64(14695981039346656037)
	for word := range strings.FieldsSeq(essence(text)) {
		for i := range len(word) {
			sum = (sum ^ uint64(word[i])) * 1099511628211
		}
	}
	// The weight takes the lowest bits, in which lines that differ in their last byte may be all that differs.
	return record.Line(sum ^ sum<<32).Hash()
}

// edge stands for the start and the end of a file, so that they can be among an edit's surroundings.
const edge record.Line = 0

// errorWords are all that an error check is made of.
const errorWords = `err error errors e ex exc exception catch except rescue throw raise panic fatal try ok
	if else return nil null none not is as t log fmt errorf fatalf w v s new noerror require assert`

// commonWords could be in any program. A line of nothing else is plain.
const commonWords = errorWords + ` and or in of to the for while do done then fi end elif switch case default break continue pass
	func function fn def var let const mut pub public private protected static final void
	class struct interface type async await yield
	true false undefined self this super int string str bool boolean float byte bytes any object list dict map len append make range
	defer close open read write file name path value key data result res req args arg out ctx context cancel background os io sys
	lock unlock mu wg wait add get set test testing helper parallel run main init print println printf console with finally
	cmd opts cfg desc tc tt tests testcase testcases cases want got expected actual
	override some unwrap derive debug clone module exports use strict div span
	unreleased changelog added changed fixed removed deprecated todo note example examples usage`

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

var (
	isErrorWord  = wordSet(errorWords)
	isCommonWord = wordSet(commonWords)
	namesError   = wordSet("err error catch except rescue throw raise")
)

// boilerplate matches a trimmed line that opens a file in some language: an import, or a notice.
var boilerplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(import[ ("]|from \S+ import |from ['"]|\} from ['"]|package \S+$|` +
		`#include|#pragma once|#!|using [\w.]+;|(pub )?use [\w:\\]+.*;$|` +
		`require(_relative)? ['"]|(const|let|var) [^=]+= require\(|` +
		`\W+(?i:copyright|spdx-|licensed under|code generated))`)
})

// goImport matches a trimmed line of a Go file's import block.
var goImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w.]+ )?"[\w./-]+"$`) })

func isBoilerplate(path, text string) bool {
	if boilerplate().MatchString(text) {
		return true
	}
	return strings.HasSuffix(path, ".go") && !strings.HasPrefix(text, "return") && goImport().MatchString(text)
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_'
	})
}

// weigh returns a line's weight as far as its own text tells.
func weigh(path, text string) record.Weight {
	text = essence(text)
	all := words(text)
	switch {
	case strings.Trim(text, "{}()[];, \t") == "":
		return record.Trivial
	case isBoilerplate(path, text), isErrorCheck(text):
		return record.Routine
	}
	// A long word is a key, a link or a sentence in a script that has no spaces.
	const longWord = 20
	own, numbers := 0, 0
	for _, word := range all {
		switch {
		case len(word) < 2 || isCommonWord()[word]:
		case len(word) >= longWord:
			own += 2
		case strings.Trim(word, "0123456789") == "":
			numbers++
		default:
			own++
		}
	}
	switch {
	case own >= 2 && !isComment(text):
		return record.Distinct
	case own+numbers > 0:
		return record.Telling
	}
	return record.Plain
}

// IsRoutine reports whether a line could be in any change, as an import, an error check or a bracket could.
func IsRoutine(path, text string) bool { return weigh(path, text) <= record.Routine }

// IsTelling reports whether a line has a word of its own.
func IsTelling(path, text string) bool { return weigh(path, text) >= record.Telling }

// kindOfError matches a line that only asks what kind of error there was.
var kindOfError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\} ?)?((else )?if !?(errors\.(Is|As)|os\.Is\w+)\(err\b[^;(]*\) \{|` +
		`(except|catch|rescue)\b[^;{:]*[{:]?)$`)
})

func isErrorCheck(text string) bool {
	if kindOfError().MatchString(essence(text)) {
		return true
	}
	named := false
	for _, word := range words(essence(text)) {
		if len(word) > 1 && !isErrorWord()[word] {
			return false
		}
		named = named || namesError()[word]
	}
	return named
}

func isComment(text string) bool {
	for _, mark := range []string{"//", "/*", "* ", "# ", "-- ", "<!--"} {
		if strings.HasPrefix(text, mark) {
			return true
		}
	}
	return false
}

// weighRemoved is weigh for a line that a change takes out. To remove an error check is no routine.
// instead holds the words of the lines that take its place.
func weighRemoved(path, text string, instead map[string]bool) record.Weight {
	weight := weigh(path, text)
	all := words(essence(text))
	if weight == record.Routine && isErrorCheck(text) {
		return record.Plain
	}
	kept := 0
	for _, word := range all {
		if instead[word] {
			kept++
		}
	}
	if 2*kept >= len(all) {
		return min(weight, record.Plain)
	}
	return weight
}

// excerpt returns enough of a line to know it by, in memory of its own.
func excerpt(text string) string {
	const longest = 80
	start := blur(text[:min(len(text), 8*longest)])
	start = strings.Join(strings.Fields(start), " ")
	letters := []rune(patch.Escape(start))
	if len(letters) > longest {
		return string(letters[:longest]) + "…"
	}
	return string(letters)
}
