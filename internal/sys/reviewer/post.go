package reviewer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// A server that names its waits gets more tries than one that only fails.
	toldTries, blindTries = 8, 3
	firstBackoff          = 500 * time.Millisecond
	statusOverloaded      = 529
)

var (
	creditNotice = pattern(`insufficient[ _](quota|credits|balance)|credit balance is too low|exceeded your current quota|` +
		`billing_error|spend[ _]limit|api usage limits`)
	contextNotice = pattern(`context[ _](length|size|window|limit)|prompt is too long|request[ _]too[ _]large|maximum model length`)
	schemaNotice  = pattern(`response_format|output_config|json_schema|output[ _]format|structured[ _]output`)
)

// response is what a model's server sent back.
type response struct {
	status int
	header http.Header
	body   []byte
	// problem is the server's account of a failure, without the key. It is empty for an answer.
	problem string
}

// post sends a request, and again while the server is busy and the deadline leaves time for the wait.
func (c call) post(ctx context.Context, body []byte) (response, error) {
	for try := 1; ; try++ {
		r, err := c.send(ctx, body)
		if err != nil {
			return r, err
		}
		if !r.busy() {
			return r, nil
		}
		wait, told := r.retryAfter()
		tries := toldTries
		if !told {
			wait, tries = firstBackoff<<(try-1), blindTries
		}
		deadline, limited := ctx.Deadline()
		if try >= tries || (limited && wait >= time.Until(deadline)) {
			return r, nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return r, ctx.Err()
		}
	}
}

func (c call) send(ctx context.Context, body []byte) (response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header = c.dialect.header(c.key)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "seconder")
	// A redirect would take the code, and the key, to an address that the user never named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	got, err := client.Do(request)
	if err != nil {
		return response{}, err
	}
	defer got.Body.Close()
	r := response{status: got.StatusCode, header: got.Header}
	// JSON's escapes make the body longer than the reply in it.
	r.body, err = io.ReadAll(io.LimitReader(got.Body, streamLimit+1))
	if err != nil {
		return r, err
	}
	if len(r.body) > streamLimit {
		return response{}, errFlood
	}
	r.problem = errorIn(r.body)
	if r.problem == "" && r.status != http.StatusOK {
		r.problem = cmp.Or(strings.TrimSpace(string(r.body)), "no reason given")
	}
	r.problem = c.tell(r.problem)
	return r, nil
}

// errorIn returns the error that a body reports, which some gateways send with status 200.
func errorIn(body []byte) string {
	type fault struct {
		Message, Type string
		Code          json.RawMessage // a number in llama.cpp and vLLM
	}
	var envelope struct {
		fault
		Object string
		Error  json.RawMessage
	}
	_ = json.Unmarshal(body, &envelope) // A proxy's error page is no JSON.
	var f fault
	if envelope.Object == "error" {
		f = envelope.fault
	} else if json.Unmarshal(envelope.Error, &f) != nil {
		_ = json.Unmarshal(envelope.Error, &f.Message)
	}
	var code string
	_ = json.Unmarshal(f.Code, &code)
	parts := slices.DeleteFunc([]string{f.Type, code, strings.TrimSpace(f.Message)}, func(part string) bool { return part == "" })
	return strings.Join(slices.Compact(parts), ": ")
}

// busy reports whether the same request may pass later.
func (r response) busy() bool {
	passing := []int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout, statusOverloaded}
	return slices.Contains(passing, r.status) && !r.spent() && !r.tooLong()
}

func (r response) spent() bool {
	return r.status == http.StatusPaymentRequired || creditNotice().MatchString(r.problem)
}

func (r response) tooLong() bool {
	return r.status == http.StatusRequestEntityTooLarge || contextNotice().MatchString(r.problem)
}

func (r response) refusesSchema() bool {
	// Such a server took the schema, and sends back the answer that did not fit it.
	if bytes.Contains(r.body, []byte(`"failed_generation"`)) {
		return false
	}
	refused := r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity
	return refused && schemaNotice().MatchString(r.problem)
}

// retryAfter reads seconds or a date. A date is measured on the server's clock, which may differ from ours.
func (r response) retryAfter() (wait time.Duration, told bool) {
	value := r.header.Get("Retry-After")
	seconds, err := strconv.ParseFloat(value, 64)
	isNumber := err == nil || errors.Is(err, strconv.ErrRange)
	if isNumber && seconds >= 0 {
		return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)), true
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(r.header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0), true
}
