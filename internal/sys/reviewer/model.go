package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// call is one question to a model's API. Whatever the server says passes through key before it leaves.
type call struct {
	config.Reviewer
	job     Job
	dialect dialect
	url     string
	key     apiKey
}

func (d definition) askModel(ctx context.Context, job Job) (record.Run, error) {
	key, err := d.key()
	if err != nil {
		return record.Run{}, err
	}
	c := call{Reviewer: d.Reviewer, job: job, dialect: dialectOf(d.API), key: key}
	c.url = c.dialect.endpoint(d.BaseURL)
	r, err := c.askWithFallback(ctx)
	var run record.Run
	switch {
	case err != nil:
		run = c.unanswered(ctx, err)
	case r.problem != "":
		run = c.declined(r)
	default:
		run = c.answered(r.body)
	}
	run.Model = cmp.Or(run.Model, oneLine(d.Model))
	if run.Failure == "" {
		return run, nil
	}
	// The whole body is kept, since an answer can be in a field for thinking, in a tool's call or in an error.
	said := c.key.hideInReply(strings.ReplaceAll(string(r.body), `\/`, "/"))
	if r.problem != "" {
		said = c.key.hide(said)
	}
	return salvage(run, []string{said}, job.Token), nil
}

// askWithFallback asks again without the schema if the server takes none.
func (c call) askWithFallback(ctx context.Context) (response, error) {
	r, err := c.ask(ctx, c.job.Schema)
	if err != nil {
		return r, err
	}
	if len(c.job.Schema) > 0 && r.refusesSchema() {
		return c.ask(ctx, nil)
	}
	return r, nil
}

func (c call) ask(ctx context.Context, schema []byte) (response, error) {
	body, err := c.dialect.request(c.Reviewer, c.job.Prompt, schema)
	if err != nil {
		return response{}, err
	}
	return c.post(ctx, body)
}

// tell makes the start of a server's words fit to store and to show.
func (c call) tell(text string) string {
	// The key goes before the cut, which could otherwise leave its first letters.
	text = c.key.hide(oneLine(text[:min(len(text), 64<<10)]))
	return strings.ToValidUTF8(text[:min(len(text), 4096)], "")
}

func failed(format string, args ...any) record.Run {
	return record.Run{Failure: record.Error, Cause: fmt.Sprintf(format, args...)}
}

func (c call) overLimit() record.Run {
	return failed("%s gave a reply over the limit of %d MiB; choose another model in %s", c.Name, replyLimit>>20, config.Name())
}

func (c call) unanswered(ctx context.Context, err error) record.Run {
	switch {
	case errors.Is(err, errFlood):
		return c.overLimit()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return record.Run{Failure: record.Timeout, Cause: timedOut(c.Name, c.job.Timeout)}
	case ctx.Err() != nil:
		return failed("%s was interrupted before it answered", c.Name)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return failed("%s got no answer from %s (%s); check that the server is up, and base_url in %s",
		c.Name, oneLine(c.url), brief(c.tell(err.Error())), config.Name())
}

// declined explains an error from the server.
func (c call) declined(r response) record.Run {
	said := fmt.Sprintf("HTTP %d, %s", r.status, brief(r.problem))
	later := "try again later"
	if wait, told := r.retryAfter(); told && wait >= time.Second {
		later = "try again in " + wait.Round(time.Second).String()
	}
	denied := r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
	var run record.Run
	switch {
	case r.status/100 == 3:
		run = failed("%s was redirected to %q, and seconder follows no redirect; if you trust that address, set base_url to it in %s",
			c.Name, brief(c.tell(r.header.Get("Location"))), config.Name())
	case r.spent():
		run = failed("%s is out of quota (%s); add credit or raise the account's limit", c.Name, said)
		run.Quota = true
	case r.tooLong():
		run = failed("the change is too long for %s (%s); review fewer commits at a time, or give it a larger model or context",
			c.Name, said)
	case r.status == http.StatusTooManyRequests || quotaNotice().MatchString(r.problem):
		run = failed("%s is out of quota (%s); %s", c.Name, said, later)
		run.Quota = true
	case denied && c.KeyEnv == "":
		run = failed("%s was refused without a key (%s); name the key's variable as key_env in %s", c.Name, said, config.Name())
	case denied:
		run = failed("%s's key was refused (%s); set %s to a key that may use %s", c.Name, said, c.KeyEnv, oneLine(c.Model))
	case r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed:
		run = failed("%s was not found at %s (%s); check model, and base_url with its /v1, in %s",
			c.Name, oneLine(c.url), said, config.Name())
	case r.status/100 == 4 && !r.busy():
		run = failed("%s's request was refused (%s); check its settings in %s", c.Name, said, config.Name())
	default:
		run = failed("%s's server failed (%s); %s", c.Name, said, later)
	}
	run.Log = r.problem
	return run
}

// answered is a failure unless the model itself ended its answer, however whole the text looks.
func (c call) answered(body []byte) record.Run {
	a, err := c.dialect.read(body)
	if err != nil {
		run := failed("%s's answer is not in the form of api: %s (%s); check api and base_url in %s",
			c.Name, c.API, brief(c.tell(err.Error())), config.Name())
		run.Log = c.tell(string(body))
		return run
	}
	reason := brief(c.tell(a.reason))
	another := "try again, or choose another model in " + config.Name()
	var run record.Run
	switch {
	case len(a.text) > replyLimit:
		run = c.overLimit()
	case a.stop == stopLength:
		run = failed("%s's answer was cut off (%s); raise max_tokens in %s, or the server's context length",
			c.Name, reason, config.Name())
	case a.stop == stopRefused:
		run = failed("%s refused to review the change (%s); %s", c.Name, reason, another)
	case a.stop == stopFiltered:
		run = failed("%s's answer was stopped by a content filter; %s", c.Name, another)
	case a.stop != stopFinished:
		run = failed("%s did not finish its answer (%s); %s", c.Name, cmp.Or(reason, "no reason given"), another)
	case strings.TrimSpace(a.text) == "":
		run = failed("%s gave an empty answer; %s", c.Name, another)
	case !strings.Contains(a.text, c.job.Token):
		// Ollama drops the start of a prompt that is too long, and says nothing. The token goes with it.
		run = failed("%s's answer lacks this run's token, as when a server cuts a prompt short "+
			"(%d bytes were sent, and it counted %d tokens); raise the server's context length, or choose another model in %s",
			c.Name, len(c.job.Prompt), a.usage.InputTokens, config.Name())
		run.Failure = record.Unparsed
	default:
		run.Reply = c.key.hideInReply(a.text)
	}
	if run.Failure != "" {
		run.Log = c.tell(a.text)
	}
	run.Session = brief(c.key.hideInReply(a.id))
	run.Model = brief(c.key.hideInReply(a.model))
	run.Vendor, run.Usage = maker(a.model), a.usage
	return run
}
