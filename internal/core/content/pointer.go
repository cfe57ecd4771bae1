package content

import (
	"regexp"
	"strings"
	"sync"
)

// LargestPointer is the size in bytes up to which git-lfs takes a file for a pointer.
const LargestPointer = 1024

// pointer is as lenient as git-lfs is, which reads older versions' pointers and any line ends.
var pointer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ms)\A\s*version https?://(?:git-lfs\.github\.com|hawser\.github\.com|git-media\.io)/` +
		`.*^oid sha256:([0-9a-f]{64})\r?$`)
})

// Pointer returns the SHA-256 of the content that an LFS pointer stands for, or "" if the text is no pointer.
func Pointer(text string) string {
	if len(text) > LargestPointer || !strings.Contains(text, "oid sha256:") {
		return ""
	}
	if match := pointer().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
