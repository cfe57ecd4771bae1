package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"seconder/internal/core/record"
	"seconder/internal/sys/archive"
)

func row(kind, body string, keys ...int64) record.Row {
	return record.Row{Kind: kind, Body: []byte(body), Keys: keys}
}

// written returns a file with a right checksum, whatever it holds.
func written(t testing.TB, texts []string, rows ...record.Row) string {
	t.Helper()
	var file strings.Builder
	w, err := archive.NewWriter(&file, archive.Clone)
	for _, r := range rows {
		err = errors.Join(err, w.Record(r))
	}
	for _, text := range texts {
		err = errors.Join(err, w.Content(archive.Text, strings.NewReader(text)))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func small(t testing.TB) string {
	return written(t, []string{"patch"}, row("candidate", fmt.Sprintf(`{"id":"c1","message":"é","patch":%q}`, record.DigestOf([]byte("patch"))), 7))
}

// contents describes all that a file hands over.
func contents(text string) (string, error) {
	file, err := archive.Receive(strings.NewReader(text))
	if err != nil {
		return "", err
	}
	defer file.Close()
	var all strings.Builder
	err = file.Each(func(item archive.Item) error {
		text, err := item.ReadText()
		fmt.Fprintf(&all, "%s %s%s%v%s\n", item.Type, item.Row.Kind, item.Row.Body, item.Row.Keys, text)
		return err
	})
	return all.String(), err
}

func TestAllComesBack(t *testing.T) {
	texts := []string{"", "a\r\n\x00\xff", strings.Repeat("x", 1<<20), strings.Repeat("y", 2<<20+1)}
	got, err := contents(written(t, texts, row("close", `{"id":"x","later":[1]}`, 0, math.MaxInt64)))
	want := "record close{\"id\":\"x\",\"later\":[1]}[0 9223372036854775807]\ntext []" + strings.Join(texts, "\ntext []") + "\n"
	if err != nil || got != want {
		t.Fatalf("read %.200q, %v", got, err)
	}
}

func TestWhatAnEditorAddsChangesNothing(t *testing.T) {
	file := small(t)
	want, _ := contents(file)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	for _, edited := range []string{"\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), wide, file + "\n\n", strings.TrimSpace(file)} {
		if got, err := contents(edited); err != nil || got != want {
			t.Errorf("%.30q: read %q, %v", edited, got, err)
		}
	}
}

func TestBlankLinesAreNoPartOfTheNextLine(t *testing.T) {
	first, rest, _ := strings.Cut(small(t), "\n")
	// Together they are over the limit of one line.
	blanks := strings.Repeat(strings.Repeat(" ", 4<<20)+"\n", 17)
	if _, err := archive.Check(strings.NewReader(first + "\n" + blanks + rest)); err != nil {
		t.Fatal(err)
	}
}

func TestNoCutAndNoFlippedBitGoesUnseen(t *testing.T) {
	file := small(t)
	want, _ := contents(file)
	for at := range len(file) - 1 {
		if _, err := archive.Check(strings.NewReader(file[:at])); err == nil || (at > strings.Index(file, "\n") && !strings.Contains(err.Error(), "cut off")) {
			t.Errorf("cut at %d: %v", at, err)
		}
		flipped := []byte(file)
		flipped[at] ^= 1
		if got, err := contents(string(flipped)); err == nil {
			t.Errorf("flipped at %d: read %q for %q", at, got, want)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	file := small(t)
	lines := strings.SplitAfter(file, "\n")
	for cause, text := range map[string]string{
		"not an export":            "SQLite format 3\x00",
		"format 3, from a newer":   strings.Replace(file, `"format":2`, `"format":3`, 1),
		`"veto", from a newer`:     written(t, nil, row("veto", `{"id":"x"}`)),
		`"ban", from a newer`:      written(t, nil, row("history", `{"id":"x","kind":"ban","body":{"id":"y"}}`)),
		"checksum does not match":  strings.Replace(file, "candidate", "candidata", 1),
		"it has 2 lines":           lines[0] + lines[1] + lines[3],
		"more after its last line": file + file,
		"lacks the text":           written(t, nil, row("review", `{"id":"r","reply":"00"}`)),
		"two records have the id":  written(t, nil, row("close", `{"id":"x"}`), row("close", `{"id":"x"}`)),
		"no id of a record":        written(t, nil, row("close", `{"id":"\u0000"}`)),
		"cannot unmarshal":         written(t, nil, row("review", `{"id":"r","findings":7}`)),
		"history holds history":    written(t, nil, row("history", `{"id":"x","kind":"history"}`)),
	} {
		if _, err := contents(text); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "nothing was stored") {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	endless := io.MultiReader(strings.NewReader(lines[0]), bytes.NewReader(make([]byte, 65<<20)))
	if _, err := archive.Check(endless); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("a long line gave %v", err)
	}
}

func FuzzWhatIsCheckedCanBeRead(f *testing.F) {
	f.Add(small(f))
	f.Fuzz(func(t *testing.T, text string) {
		_, refused := archive.Check(strings.NewReader(text))
		if _, err := contents(text); (err == nil) != (refused == nil) {
			t.Fatalf("checking gave %v, and reading %v", refused, err)
		}
	})
}
