package api

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

// readAhead reads the body under a deadline that moves on only as bytes arrive.
func readAhead(w http.ResponseWriter, r *http.Request, limit int64) error {
	// In pieces, since joining them would double what a body costs before it is refused.
	var pieces net.Buffers
	for body, size := pace(w, r.Body), int64(0); size == int64(len(pieces))*smallBody; {
		piece, err := io.ReadAll(io.LimitReader(body, smallBody))
		if err != nil {
			return brokeOff(err)
		} else if size += int64(len(piece)); size > limit {
			return tooLarge(limit)
		}
		pieces = append(pieces, piece)
	}
	pieces[0] = bytes.TrimPrefix(pieces[0], []byte("\ufeff"))
	r.Body = io.NopCloser(&pieces)
	r.Header.Set("Content-Type", "application/json") // No route takes another.
	return http.NewResponseController(w).SetReadDeadline(time.Time{})
}

func brokeOff(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refusal(http.StatusRequestTimeout, "the request came slower than %d KiB a second, and nothing was stored; try again on a better connection", slowestRate>>10)
	}
	return refusal(http.StatusBadRequest, "the request broke off, and nothing was stored; try again")
}

// pace returns a request's body, which fails if it falls behind the slowest rate.
func pace(w http.ResponseWriter, body io.Reader) io.Reader {
	return &paced{body, http.NewResponseController(w), time.Now().Add(bodyGrace)}
}

type paced struct {
	body     io.Reader
	control  *http.ResponseController
	deadline time.Time
}

func (p *paced) Read(into []byte) (int, error) {
	if err := p.control.SetReadDeadline(p.deadline); err != nil {
		return 0, err
	}
	n, err := p.body.Read(into)
	// A fast start earns no long silence later.
	if p.deadline = p.deadline.Add(time.Duration(n) * time.Second / slowestRate); time.Until(p.deadline) > 2*bodyGrace {
		p.deadline = time.Now().Add(2 * bodyGrace)
	}
	return n, err
}

// pacedAnswer fails when its reader falls behind the slowest rate.
type pacedAnswer struct {
	w     http.ResponseWriter
	begun bool
}

func (p *pacedAnswer) Write(text []byte) (int, error) {
	p.begun = true
	// The connection's buffers take megabytes at once, and then nothing until much of that is read.
	if err := http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(time.Minute + time.Duration(len(text))*time.Second/slowestRate)); err != nil {
		return 0, err
	}
	return p.w.Write(text)
}
