package policy

import (
	"encoding/json"
	"strings"
	"time"
)

// duration is a time.Duration spelled as people write it: 5m, not 5m0s or 300000000000.
type duration time.Duration

func (d duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (d duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = duration(parsed)
	return err
}

// wire returns a view of g whose outer fields take the place of its durations in JSON.
func (g *Gate) wire() any {
	type plain Gate
	return &struct {
		*plain
		Wait *duration `json:"wait"`
	}{(*plain)(g), (*duration)(&g.Wait)}
}

// MarshalJSON implements json.Marshaler.
func (g Gate) MarshalJSON() ([]byte, error) { return json.Marshal(g.wire()) }

// UnmarshalJSON implements json.Unmarshaler.
func (g *Gate) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, g.wire()) }

// wire returns a view of r whose outer fields take the place of its durations in JSON.
func (r *Review) wire() any {
	type plain Review
	return &struct {
		*plain
		Timeout  *duration `json:"timeout"`
		Patience *duration `json:"patience"`
	}{(*plain)(r), (*duration)(&r.Timeout), (*duration)(&r.Patience)}
}

// MarshalJSON implements json.Marshaler.
func (r Review) MarshalJSON() ([]byte, error) { return json.Marshal(r.wire()) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *Review) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, r.wire()) }
