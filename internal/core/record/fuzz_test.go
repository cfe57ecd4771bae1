package record_test

import (
	"encoding/json"
	"testing"

	"seconder/internal/core/record"
)

func FuzzAStoredRecordIsWrittenAsItWasRead(f *testing.F) {
	f.Add(`{"id": "r1", "at": "2026-01-01T09:00:00Z", "outcome": "approve", "findings": [{"file": "a", "line": 1}]}`)
	f.Add(`{"id": "h1", "kind": "candidate", "body": {"id": "c1", "files": [{"path": "\"\\377\""}]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, kind := range record.Kinds() {
			first, err := record.Row{Kind: kind.StoredAs(), Body: []byte(body)}.Decode()
			if err != nil {
				continue
			}
			record.TextsOf(first)
			once, err := json.Marshal(first)
			if err != nil {
				continue // JSON reads a few times, such as one at +24:00, that it does not write.
			}
			second, err := record.Row{Kind: kind.StoredAs(), Body: once}.Decode()
			if twice, _ := json.Marshal(second); err != nil || string(twice) != string(once) {
				t.Errorf("%s became %s: %v", once, twice, err)
			}
		}
	})
}
