package agents

import (
	"errors"
	"fmt"
	"strings"
)

// lineEnd returns the ending of a text's last whole line. A bare \n after a last \r would be read back as one with it.
func lineEnd(text string) string {
	if strings.HasSuffix(text[:strings.LastIndexByte(text, '\n')+1], "\r\n") || strings.HasSuffix(text, "\r") {
		return "\r\n"
	}
	return "\n"
}

// appended adds a paragraph, in such a way that without takes exactly that out again.
func appended(text, paragraph string) string {
	end := lineEnd(text)
	paragraph = strings.ReplaceAll(paragraph, "\n", end)
	switch {
	case text == "":
		return paragraph + end
	case strings.HasSuffix(text, "\n"):
		return text + end + paragraph + end
	}
	return text + end + end + paragraph
}

// without removes whole lines, and the blank one that set them apart.
func without(text string, from, to int) string {
	end := lineEnd(text[:to])
	before, after := text[:from], text[to:]
	if strings.HasSuffix(before, end+end) || before == end {
		before = strings.TrimSuffix(before, end)
	}
	if !strings.HasSuffix(text[:to], "\n") {
		before = strings.TrimSuffix(before, end)
	}
	return before + after
}

// block is a passage of Markdown between two marks.
type block string

const (
	blockStart = "<!-- seconder: start. seconder init --agent rewrites these lines. -->"
	blockEnd   = "<!-- seconder: end -->"
)

// find returns -1 when there is no block.
func (block) find(text string) (from, to int, err error) {
	from, to = strings.Index(text, blockStart), strings.Index(text, blockEnd)
	if (from < 0) != (to < 0) || to < from {
		return 0, 0, fmt.Errorf("it has only one of the lines %s and %s, or has them out of order", blockStart, blockEnd)
	}
	return from, to + len(blockEnd), nil
}

func (b block) put(text string) (string, error) {
	passage := blockStart + "\n" + string(b) + blockEnd
	from, to, err := b.find(text)
	if err != nil {
		return "", err
	}
	if from < 0 {
		return appended(text, passage), nil
	}
	return text[:from] + strings.ReplaceAll(passage, "\n", lineEnd(text[:to])) + text[to:], nil
}

func (b block) drop(text string) (string, error) {
	from, to, err := b.find(text)
	if err != nil {
		return text, err
	}
	if from < 0 {
		return text, nil
	}
	if end := lineEnd(text[:to]); strings.HasPrefix(text[to:], end) {
		to += len(end)
	}
	return without(text, from, to), nil
}

// ownFile is a file that holds nothing that the user wrote.
type ownFile string

const pluginSignature = "// Written by seconder init --agent"

func pluginFile(program, job string) ownFile {
	return ownFile(fmt.Sprintf("%s, which undoes any edit.\nconst program = %s\nconst job = %q\n\n%s",
		pluginSignature, encode(program, "", ""), job, plugin))
}

func (f ownFile) put(text string) (string, error) {
	if text != "" && !strings.HasPrefix(text, pluginSignature) {
		return "", errors.New("it is not seconder's, and seconder needs its name")
	}
	return strings.ReplaceAll(string(f), "\n", lineEnd(text)), nil
}

func (ownFile) drop(text string) (string, error) {
	if strings.HasPrefix(text, pluginSignature) {
		return "", nil
	}
	return text, nil
}
