// Package patch reads the patches that the gate's own git prints, and makes their text safe to show.
package patch

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const opening = "diff --git "

// File is the part of a patch that changes one path.
type File struct {
	Path string
	// Text is the file's part of the patch, byte for byte, with its header.
	Text string
	// Binary is set when git named the content, or one side of a type change, without showing it.
	Binary bool
	// Fleeting is set when git did not print the text. It then has only added lines that a later commit removes.
	Fleeting bool
}

// Split divides a patch made without rename detection into its files, in order. Their texts add
// up to the whole. A type change, which git prints as a deletion and a creation, is one File.
func Split(text string) ([]File, error) {
	if text != "" && !strings.HasPrefix(text, opening) {
		return nil, errors.New(`the patch does not start with "diff --git"`)
	}
	var files []File
	for start := 0; start < len(text); {
		// Git puts a mark before every line of content, so only a header starts a line this way.
		end := len(text)
		if n := strings.Index(text[start:], "\n"+opening); n >= 0 {
			end = start + n + 1
		}
		entry := text[start:end]
		header, _, _ := strings.Cut(entry, "\n")
		path, ok := pathOf(header[len(opening):])
		if !ok {
			return nil, fmt.Errorf("the patch header %.200q does not name one path", header)
		}
		if n := len(files); n == 0 || files[n-1].Path != path {
			files = append(files, File{Path: path})
		}
		file := &files[len(files)-1]
		file.Text = text[start-len(file.Text) : end]
		file.Binary = file.Binary || isBinary(entry)
		start = end
	}
	return files, nil
}

// pathOf reads "a/PATH b/PATH". A path may itself hold " b/", so the only safe cut is the middle.
func pathOf(names string) (string, bool) {
	middle := len(names) / 2
	if len(names)%2 == 0 || names[middle] != ' ' {
		return "", false
	}
	before, okBefore := strings.CutPrefix(unquote(names[:middle]), "a/")
	after, okAfter := strings.CutPrefix(unquote(names[middle+1:]), "b/")
	return after, okBefore && okAfter && before == after && after != ""
}

// unquote undoes git's C-style quoting, and returns "" for a name that is quoted wrongly.
func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	var path []byte
	for rest := name[1 : len(name)-1]; rest != ""; {
		// strconv.Unquote would replace the bytes that are not UTF-8.
		if rest[0] != '\\' {
			path = append(path, rest[0])
			rest = rest[1:]
			continue
		}
		value, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			return ""
		}
		if multibyte {
			return ""
		}
		path = append(path, byte(value&0xff))
		rest = tail
	}
	return string(path)
}

func isBinary(entry string) bool {
	header, _, _ := strings.Cut(entry, "\n@@ ")
	return strings.Contains(header, "\nBinary files ") || strings.Contains(header, "\nGIT binary patch\n")
}
