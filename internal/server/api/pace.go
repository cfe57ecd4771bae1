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
	// The body is kept in pieces, since joining them would double what it costs before it is refused.
	var pieces net.Buffers
	var size int64
	body := pace(w, r.Body)
	for {
		piece, err := io.ReadAll(io.LimitReader(body, smallBody))
		if err != nil {
			return brokeOff(err)
		}
		size += int64(len(piece))
		if size > limit {
			return tooLarge(limit)
		}
		pieces = append(pieces, piece)
		if len(piece) < smallBody {
			break
		}
	}
	pieces[0] = bytes.TrimPrefix(pieces[0], []byte("\ufeff"))
	r.Body = io.NopCloser(&pieces)
	r.Header.Set("Content-Type", "application/json") // No route takes another type.
	return http.NewResponseController(w).SetReadDeadline(time.Time{})
}

func brokeOff(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refusal(http.StatusRequestTimeout,
			"the request came slower than %d KiB a second, and nothing was stored; try again on a better connection", slowestRate>>10)
	}
	return refusal(http.StatusBadRequest, "the request broke off, and nothing was stored; try again")
}

// timeFor returns how long that many bytes take at the slowest rate.
func timeFor(size int) time.Duration { return time.Duration(size) * time.Second / slowestRate }

// pace returns a request's body, which fails if it falls behind the slowest rate.
func pace(w http.ResponseWriter, body io.Reader) io.Reader {
	return &paced{body: body, control: http.NewResponseController(w), deadline: time.Now().Add(bodyGrace)}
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
	p.deadline = p.deadline.Add(timeFor(n))
	// A fast start earns no long silence later.
	if time.Until(p.deadline) > 2*bodyGrace {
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
	deadline := time.Now().Add(time.Minute + timeFor(len(text)))
	if err := http.NewResponseController(p.w).SetWriteDeadline(deadline); err != nil {
		return 0, err
	}
	return p.w.Write(text)
}
