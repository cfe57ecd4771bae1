package pager

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"seconder/internal/sys/notify"
)

type conflict struct{}

func (conflict) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusConflict, Body: io.NopCloser(strings.NewReader(`{"ok":false,"description":"Conflict"}`))}, nil
}

func TestAListenerRestsLongerAfterEachFailure(t *testing.T) {
	t.Setenv("BOT", "1:made-up")
	usual := http.DefaultTransport
	http.DefaultTransport = conflict{}
	defer func() { http.DefaultTransport = usual }()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
		defer cancel()
		var rests []int
		last := time.Now()
		(&Listener{Bot: notify.Bot{TokenEnv: "BOT", BaseURL: "http://127.0.0.1"}, Failed: func(err error) {
			if rests, last = append(rests, int(time.Since(last).Seconds())), time.Now(); !strings.Contains(err.Error(), "another machine reads this bot") {
				t.Error(err)
			}
		}}).Listen(ctx)
		if !slices.Equal(rests, []int{0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}) {
			t.Errorf("it rested for %v seconds", rests)
		}
	})
}
