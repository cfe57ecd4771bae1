package api

import (
	"net/http"
	"sync"

	"golang.org/x/time/rate"
)

// quotas keeps one token from taking all of a server.
type quotas struct {
	rate  float64
	large chan struct{}

	mu     sync.Mutex
	tokens map[string]*quota
}

type quota struct {
	*rate.Limiter
	open  int
	large bool
}

// enter counts a request until leave is called. A token can have one large request at a time.
func (q *quotas) enter(token string, large bool) (leave func(), err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.tokens[token] == nil {
		q.tokens[token] = &quota{Limiter: rate.NewLimiter(rate.Limit(q.rate), int(4*q.rate)+1)}
	}
	own := q.tokens[token]
	switch {
	case !own.Allow() || own.open >= callsAtOnce:
		return nil, refusal(http.StatusTooManyRequests, "this token is over its limit of %g requests a second or %d at once; "+
			"wait a second, or give each agent a token of its own", q.rate, callsAtOnce)
	case large && (own.large || len(q.large) == cap(q.large)):
		return nil, refusal(http.StatusTooManyRequests, "the server is taking in other large changes; try again in a moment")
	case large:
		own.large = true
		q.large <- struct{}{}
	}
	own.open++
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		own.open--
		if large {
			own.large = false
			<-q.large
		}
	}, nil
}
