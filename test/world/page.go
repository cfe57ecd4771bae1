package world

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// UI starts seconder ui as the actor, and returns its one-time link.
func (a *Actor) UI(args ...string) (link string, job *Job) {
	job = a.Start("seconder", append([]string{"ui"}, args...)...)
	a.w.Until("the page's link", func() bool {
		link = regexp.MustCompile(`http://\S+\n`).FindString(job.SoFar().Stdout)
		return link != ""
	})
	return strings.TrimSpace(link), job
}

// Visitor reads pages as a browser without scripts would.
type Visitor struct {
	// At is where the last request ended.
	At *url.URL

	t      T
	client http.Client
}

// Page is an answer to a visitor.
type Page struct {
	Status int
	Header http.Header
	HTML   string
}

// Visitor returns one with no cookies.
func (w *World) Visitor() *Visitor {
	jar, _ := cookiejar.New(nil) // It never fails.
	return &Visitor{At: &url.URL{}, t: w.t, client: http.Client{Jar: jar}}
}

// Get follows a link, which may be relative to At. Headers are names and values in turn.
func (v *Visitor) Get(link string, headers ...string) Page {
	return v.do(http.MethodGet, link, nil, headers)
}

// Head checks a link without reading it.
func (v *Visitor) Head(link string) Page { return v.do(http.MethodHead, link, nil, nil) }

// Post sends a form.
func (v *Visitor) Post(link string, form url.Values, headers ...string) Page {
	return v.do(http.MethodPost, link, form, append(headers, "Content-Type", "application/x-www-form-urlencoded"))
}

func (v *Visitor) do(method, link string, form url.Values, headers []string) Page {
	v.t.Helper()
	check := func(err error) {
		if err != nil {
			v.t.Fatalf("%s %s: %v", method, link, err)
		}
	}
	to, err := v.At.Parse(link)
	check(err)
	request, err := http.NewRequest(method, to.String(), strings.NewReader(form.Encode()))
	check(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	answer, err := v.client.Do(request)
	check(err)
	defer answer.Body.Close()
	html, err := io.ReadAll(answer.Body)
	check(err)
	v.At = answer.Request.URL
	return Page{answer.StatusCode, answer.Header, string(html)}
}

// Form returns the page's hidden fields that bind an act to a session and a change, with further names and values.
func (p Page) Form(fields ...string) url.Values {
	form := url.Values{}
	for _, found := range regexp.MustCompile(`name="(key|stamp)" value="(\w+)"`).FindAllStringSubmatch(p.HTML, -1) {
		form.Set(found[1], found[2])
	}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return form
}
