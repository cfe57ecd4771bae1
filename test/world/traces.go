package world

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// Traces returns the files at or under some paths that hold a text, in any form that Holds finds.
func (w *World) Traces(text string, paths ...string) (files []string) {
	w.t.Helper()
	for _, root := range paths {
		w.check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			var content []byte
			if err == nil && entry.Type().IsRegular() {
				content, err = os.ReadFile(path)
			}
			if Holds(content, text) {
				files = append(files, path)
			}
			// A running server's files come and go.
			if errors.Is(err, fs.ErrNotExist) && path != root {
				return nil
			}
			return err
		}))
	}
	return files
}

var exportedData = regexp.MustCompile(`"data":"([^"]+)"`)

// Holds reports whether bytes have a text: as it is, in an export's base64, or in a zlib stream that starts anywhere, as
// in a pack or on a database's free page. It looks within those too.
func Holds(content []byte, text string) bool {
	if bytes.Contains(content, []byte(text)) {
		return true
	}
	for _, match := range exportedData.FindAllSubmatch(content, -1) {
		if data, _ := base64.StdEncoding.DecodeString(string(match[1])); Holds(data, text) {
			return true
		}
	}
	for i := 0; i+1 < len(content); i++ {
		if content[i] != 0x78 || !slices.Contains([]byte{0x01, 0x5e, 0x9c, 0xda}, content[i+1]) {
			continue
		}
		zip, err := zlib.NewReader(bytes.NewReader(content[i:]))
		if err != nil {
			continue
		}
		// The start of a stream that is cut off counts too.
		if inner, _ := io.ReadAll(zip); Holds(inner, text) {
			return true
		}
	}
	return false
}
