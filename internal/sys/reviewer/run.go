package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/sys/config"
)

const (
	replyLimit = review.MaxReply
	// A CLI's stream also carries the prompt and every file that the model read.
	streamLimit = 64 << 20
)

// Job is one question for a reviewer.
type Job struct {
	Prompt string
	// Token is what the prompt asks the answer to repeat.
	Token string
	// Packet is the file that a command reviewer finds at SECONDER_PACKET.
	Packet []byte
	// Schema is the reply's JSON Schema, for the CLIs and APIs that take one. It may be empty.
	Schema []byte
	// Checkout is the frozen checkout, which a model does without. Run does not check whether the reviewer touched it.
	Checkout string
	// WorkTree is the user's own checkout, if there is one. Its files may set up a provider for the CLI.
	WorkTree string
	// Timeout is no limit when it is zero.
	Timeout time.Duration
}

// setting is what an adapter plans a launch from. Scratch is a private folder outside the checkout.
type setting struct {
	Job
	model, scratch string
	provider       provider
}

// inWorkTree returns the paths of some files in the user's checkout.
func (s setting) inWorkTree(names ...string) (paths []string) {
	if s.WorkTree == "" {
		return nil
	}
	for _, name := range names {
		path := filepath.Join(s.WorkTree, name)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		// A .env is often the folder of a Python environment.
		if info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s setting) file(name string) string { return filepath.Join(s.scratch, name) }

// empty is the working directory of the CLIs that load configuration from wherever they start.
func (s setting) empty() string { return s.file("empty") }

// withModel adds the configured model, if any, to a CLI's arguments.
func (s setting) withModel(args ...string) []string {
	if s.model != "" {
		return append(args, "--model="+s.model)
	}
	return args
}

// directed is the prompt for a CLI that can read the checkout but does not start in it.
func (s setting) directed() string {
	return "Your working directory is empty. The checkout under review is " + s.Checkout +
		"; read its files by their absolute paths.\n\n" + s.Prompt
}

// launch is how to start a reviewer. Files are written to the scratch folder first.
type launch struct {
	args, env  []string
	dir, stdin string
	files      map[string][]byte
}

// answer is what an adapter reads from a reviewer's output.
type answer struct {
	reply, session, model string
	usage                 record.Usage
	// said is all that the model wrote, also before its last message and in a run that then failed.
	said []string
	// withheld is set when the CLI kept the model's answer back.
	withheld bool
	// problem is the CLI's own account of a failure, and status the HTTP status behind it, where known.
	problem string
	status  int
}

// Run launches the named reviewer once and waits for it. When Run returns, the reviewer's process
// group has been ended. Whatever goes wrong is a Failure with a Cause. There is then a Reply
// only if the reviewer wrote something with the job's token in it, which may be a no.
func Run(ctx context.Context, cfg config.Config, name string, job Job) record.Run {
	start := time.Now()
	run, err := attempt(ctx, cfg, strings.ToLower(name), job)
	if err != nil {
		run = record.Run{Failure: record.Error, Cause: oneLine(err.Error())}
	}
	run.Elapsed = time.Since(start)
	return run
}

func attempt(ctx context.Context, cfg config.Config, name string, job Job) (record.Run, error) {
	d, err := define(cfg, name)
	if err != nil {
		return record.Run{}, err
	}
	if job.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, job.Timeout)
		defer cancel()
	}
	if d.API != "" {
		return d.askModel(ctx, job)
	}
	return d.askProgram(ctx, job)
}

// askProgram launches a CLI or a command in a scratch folder of its own.
func (d definition) askProgram(ctx context.Context, job Job) (record.Run, error) {
	checkout, err := realPath(job.Checkout)
	if err != nil {
		return record.Run{}, fmt.Errorf("open the reviewer's checkout: %w", err)
	}
	job.Checkout = checkout
	program, err := d.program(job.Checkout)
	if err != nil {
		return record.Run{}, err
	}
	lock, err := newScratch()
	if err != nil {
		return record.Run{}, fmt.Errorf("make the reviewer's folder in the cache folder: %w", err)
	}
	scratch := lock.Path()
	defer lock.Close()
	defer func() { _ = os.RemoveAll(scratch) }()

	s := setting{Job: job, model: d.Model, scratch: scratch}
	if d.adapter.provider != nil {
		s.provider, err = d.adapter.provider(d, s)
		if err != nil {
			return record.Run{}, err
		}
	}
	d.Env = slices.Concat(d.Env, s.provider.inherits)
	l := d.adapter.plan(s)
	l.env = d.environment(job.Checkout, l.env)
	out, err := execute(ctx, program, l, s, d.outputLimit())
	if err != nil {
		return record.Run{}, fmt.Errorf("could not start %s: %w", d.Name, err)
	}
	a := d.adapter.read(out)
	run := salvage(d.judge(out, a, job.Timeout), a.said, job.Token)
	if run.Failure == "" && !strings.Contains(run.Reply, job.Token) {
		run = d.withEarlier(run, a.said, job.Token)
	}
	run.Withheld = a.withheld
	run.Session, run.Usage = oneLine(a.session), a.usage
	run.Model = oneLine(cmp.Or(a.model, d.Model))
	run.Vendor = maker(a.model)
	return run, nil
}

func (d definition) outputLimit() int {
	if len(d.Command) > 0 {
		return replyLimit
	}
	return streamLimit
}

func realPath(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", errors.New("its path must be absolute")
	}
	return filepath.EvalSymlinks(dir)
}
