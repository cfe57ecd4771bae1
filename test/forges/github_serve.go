package forges

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	prefix = "/api/v3"
	appID  = 4711
	// AppUser is the drive's account after UseApp.
	AppUser = "seconder-drive[bot]"
)

// grant is a token's. A personal one does not expire.
type grant struct {
	user    string
	expires time.Time
}

// meter counts requests against the rate limits.
type meter struct {
	hourly, used, spent int
	reset               time.Time
	writes              []time.Time
	log                 []string
}

// Fault is a way for requests to go wrong.
type Fault struct {
	// Match is a regular expression for "METHOD PATH", such as "PUT .*/merge$".
	Match string
	// Times is how many requests it takes. With 0 it takes all, until it is ended.
	Times int
	// Before runs first, and may act as a user. If the other fields are zero, the request then goes on as usual.
	Before func()
	// Status, Message and Header are the answer.
	Status  int
	Message string
	Header  http.Header
	// Lost drops the connection in place of an answer.
	Lost bool
	// Done carries out the request all the same.
	Done bool
}

// Fail adds a fault, and returns the function that ends it.
func (g *GitHub) Fail(f Fault) (end func()) {
	defer g.lock()()
	g.faults = append(g.faults, &f)
	return func() {
		defer g.lock()()
		f.Times = -1
	}
}

// BreakEvents makes label events unreadable until the returned function is called.
func (g *GitHub) BreakEvents() (mend func()) {
	return g.Fail(Fault{Match: "/events$", Status: http.StatusBadGateway, Message: "Server Error"})
}

// LagEvents hides each later event for this long.
func (g *GitHub) LagEvents(lag time.Duration) {
	defer g.lock()()
	g.lag = lag
}

// UseMergeQueue makes every merge need the queue.
func (g *GitHub) UseMergeQueue() {
	defer g.lock()()
	g.queue = true
}

// LimitTo leaves this many requests in the current hour, and in each later one.
func (g *GitHub) LimitTo(requests int) {
	defer g.lock()()
	g.meter.hourly, g.meter.used = requests, 0
}

// Spent is how much of the primary rate limit has been used in all.
func (g *GitHub) Spent() int {
	defer g.lock()()
	return g.meter.spent
}

// Requests lists each one so far as "METHOD PATH STATUS".
func (g *GitHub) Requests() []string {
	defer g.lock()()
	return slices.Clone(g.meter.log)
}

var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// UseApp installs an App, and makes Entry that App's.
func (g *GitHub) UseApp() *GitHub {
	defer g.lock()()
	key, err := appKey()
	check(g.t, err)
	g.appKey, g.entry.TokenEnv, g.entry.AppID, g.entry.AppKey = &key.PublicKey, "", appID, filepath.Join(g.t.TempDir(), "app.pem")
	check(g.t, os.WriteFile(g.entry.AppKey, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600))
	return g
}

// RevokeTokens ends every token made so far.
func (g *GitHub) RevokeTokens() {
	defer g.lock()()
	clear(g.tokens)
}

// RoundTrip answers with no socket.
func (g *GitHub) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	w := g.respond(r.Clone(r.Context()))
	if w == nil {
		return nil, context.DeadlineExceeded
	}
	return w.Result(), nil
}

func (g *GitHub) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w := g.respond(r)
	if w == nil {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(out.Header(), w.Header())
	out.WriteHeader(w.Code)
	_, _ = w.Body.WriteTo(out)
}

func (g *GitHub) fault(request string) Fault {
	defer g.lock()()
	for _, f := range g.faults {
		if f.Times >= 0 && regexp.MustCompile(f.Match).MatchString(request) {
			if f.Times > 0 {
				f.Times = cmp.Or(f.Times-1, -1)
			}
			return *f
		}
	}
	return Fault{}
}

// respond returns nil for an answer that is lost.
func (g *GitHub) respond(r *http.Request) *httptest.ResponseRecorder {
	request := r.Method + " " + r.URL.Path
	f := g.fault(request)
	if f.Before != nil {
		f.Before()
	}
	defer g.lock()()
	w := httptest.NewRecorder()
	if f.Done || (f.Status == 0 && !f.Lost) {
		g.admit(w, r)
	}
	if f.Status != 0 {
		w = httptest.NewRecorder()
		maps.Copy(w.Header(), f.Header)
		refuse(f.Status, f.Message).write(w)
	}
	g.meter.log = append(g.meter.log, fmt.Sprint(request, " ", w.Code))
	if f.Lost {
		return nil
	}
	return w
}

type userKey struct{}

// admit does what GitHub does around every endpoint.
func (g *GitHub) admit(w *httptest.ResponseRecorder, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	grant, known := g.tokens[token]
	asApp := regexp.MustCompile(`^` + prefix + `/(app|app/.*|repos/.*/installation)$`).MatchString(r.URL.Path)
	switch version := r.Header.Get("X-GitHub-Api-Version"); {
	case r.UserAgent() == "":
		refuse(403, "Please make sure your request has a User-Agent header").write(w)
	case version != "" && version != "2022-11-28":
		refuse(400, "Unsupported 'X-GitHub-Api-Version'").write(w)
	case asApp && !g.signedByApp(token):
		refuse(401, "A JSON web token could not be decoded").write(w)
	case asApp:
		g.api.ServeHTTP(w, r)
	case !known || (!grant.expires.IsZero() && !time.Now().Before(grant.expires)):
		refuse(401, "Bad credentials").write(w)
	default:
		g.metered(w, r.WithContext(context.WithValue(r.Context(), userKey{}, grant.user)))
	}
}

func (g *GitHub) signedByApp(token string) bool {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return cmp.Or(g.appKey, &rsa.PublicKey{}), nil },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(strconv.Itoa(appID)), jwt.WithIssuedAt(), jwt.WithExpirationRequired())
	return err == nil && claims.IssuedAt != nil && time.Until(claims.ExpiresAt.Time) <= 10*time.Minute
}

func (g *GitHub) metered(w *httptest.ResponseRecorder, r *http.Request) {
	m := &g.meter
	if !time.Now().Before(m.reset) {
		m.used, m.reset = 0, now().Add(time.Hour)
	}
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(m.reset.Unix(), 10))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(max(m.hourly-m.used-1, 0)))
	if m.used >= m.hourly {
		refuse(403, "API rate limit exceeded").write(w)
		return
	}
	if r.Method != http.MethodGet {
		over := func(most int, within time.Duration) bool {
			return len(m.writes) >= most && time.Since(m.writes[len(m.writes)-most]) < within
		}
		if over(80, time.Minute) || over(500, time.Hour) {
			w.Header().Set("Retry-After", "60")
			refuse(403, "You have exceeded a secondary rate limit").write(w)
			return
		}
		m.writes = append(m.writes, time.Now())
	}
	g.api.ServeHTTP(w, r)
	if w.Code != http.StatusNotModified {
		m.used, m.spent = m.used+1, m.spent+1
	}
}

type object = map[string]any

type reply struct {
	status int
	body   any
	link   string
}

func refuse(status int, message string, details ...any) reply {
	return reply{status: status, body: object{"message": message, "errors": details, "status": strconv.Itoa(status)}}
}

func (a reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_ = json.NewEncoder(w).Encode(a.body)
}

// endpoint gives each page an ETag that depends on its body alone.
func endpoint(handle func(*http.Request) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a := handle(r)
		if r.Method == http.MethodGet && a.status == http.StatusOK {
			body, _ := json.Marshal(a.body)
			tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
			if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
				w.WriteHeader(http.StatusNotModified)
				return
			}
		}
		if a.link != "" {
			w.Header().Set("Link", a.link)
		}
		a.write(w)
	}
}

// page answers with one page of a list, under a key if one is given.
func (g *GitHub) page(r *http.Request, key string, all []object) reply {
	query := r.URL.Query()
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size = min(size, 100)
	a := reply{status: 200, body: append([]object{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)}
	if key != "" {
		a.body = object{"total_count": len(all), key: a.body}
	}
	link := func(number int, relation string) string {
		query.Set("page", strconv.Itoa(number))
		return fmt.Sprintf(`<%s%s?%s>; rel="%s"`, strings.TrimSuffix(g.entry.URL, prefix), r.URL.Path, query.Encode(), relation)
	}
	var links []string
	if number > 1 {
		links = append(links, link(number-1, "prev"))
	}
	if number*size < len(all) {
		links = append(links, link(number+1, "next"), link((len(all)+size-1)/size, "last"))
	}
	a.link = strings.Join(links, ", ")
	return a
}
