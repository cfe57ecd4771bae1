package forge

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// limit is the last rate limit that was met. It is kept on disk, so that a run from cron heeds it too.
type limit struct {
	Until time.Time     `json:"until"`
	Rest  time.Duration `json:"rest"`
}

const limitKey = "limit"

func (c *client) limited() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limit.Until.IsZero() {
		c.cache.read(limitKey, &c.limit)
	}
	if time.Now().Before(c.limit.Until) {
		return &Limited{Until: c.limit.Until}
	}
	return nil
}

// noteLimit returns nil for an answer that is no rate limit. A 403 can also be a missing permission.
func (c *client) noteLimit(response *http.Response, message string) *Limited {
	h := response.Header
	after, _ := strconv.Atoi(h.Get("Retry-After"))
	reset, _ := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	spent := h.Get("X-RateLimit-Remaining") == "0"
	signs := after > 0 || spent || strings.Contains(strings.ToLower(message), "rate limit")
	if response.StatusCode != http.StatusTooManyRequests && (response.StatusCode != http.StatusForbidden || !signs) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	rest := time.Minute
	switch untilReset := time.Until(time.Unix(reset, 0)); {
	case after > 0:
		rest = time.Duration(min(after, 3600)) * time.Second
	case spent && untilReset > 0:
		rest = untilReset
	case time.Since(c.limit.Until) < 10*time.Minute:
		rest = max(rest, 2*c.limit.Rest)
	}
	// No limit lasts over an hour, so a wrong clock or header cannot stop the drive for longer.
	rest = min(rest, time.Hour)
	c.limit = limit{Until: time.Now().Add(rest), Rest: rest}
	c.cache.write(limitKey, c.limit)
	return &Limited{Until: c.limit.Until}
}
