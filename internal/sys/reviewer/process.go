package reviewer

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"seconder/internal/sys/proc"
)

// stderrLimit bounds what is kept of stderr, which is its end.
const stderrLimit = 256 << 10

var errFlood = errors.New("output is over the limit")

// output is what a reviewer left behind.
type output struct {
	stdout, stderr []byte
	scratch        string
	// exit is nil for status 0.
	exit error
	// stopped is why the gate ended the reviewer: errFlood or the context's error.
	stopped error
}

// execute runs a launch to its end, keeping at most limit bytes of stdout.
func execute(ctx context.Context, program string, l launch, s setting, limit int) (output, error) {
	stdin, err := l.stage(s)
	if err != nil {
		return output{}, err
	}
	defer func() { _ = stdin.Close() }()
	running, stop := context.WithCancel(ctx)
	defer stop()

	out := output{scratch: s.scratch}
	stdout, err := newPipe(func(r io.Reader) {
		out.stdout, _ = io.ReadAll(io.LimitReader(r, int64(limit)+1))
		if len(out.stdout) > limit {
			stop()
			_, _ = io.Copy(io.Discard, r)
		}
	})
	if err != nil {
		return output{}, err
	}
	var end tail
	stderr, err := newPipe(func(r io.Reader) { _, _ = io.Copy(&end, r) })
	if err != nil {
		stdout.finish()
		return output{}, err
	}

	cmd := exec.CommandContext(running, program, l.args...)
	cmd.Dir, cmd.Env = l.dir, l.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout.w, stderr.w
	wait, err := proc.Start(cmd)
	if err == nil {
		out.exit = wait()
		if out.exit != nil {
			out.stopped = ctx.Err()
		}
	}
	stdout.finish()
	stderr.finish()
	out.stderr = end
	if len(out.stdout) > limit {
		out.stdout, out.stopped = out.stdout[:limit], errFlood
	}
	return out, err
}

// stage writes the launch's files and opens its stdin, which is a file so that nobody has to read it.
func (l launch) stage(s setting) (*os.File, error) {
	err := errors.Join(os.Mkdir(s.empty(), 0o700), os.WriteFile(s.file("prompt"), []byte(l.stdin), 0o600))
	for name, content := range l.files {
		err = errors.Join(err, os.WriteFile(s.file(name), content, 0o600))
	}
	if err != nil {
		return nil, err
	}
	return os.Open(s.file("prompt"))
}

// pipe is read here and not by os/exec, whose Wait would also wait for the children that inherited it.
type pipe struct {
	r, w *os.File
	done chan struct{}
}

func newPipe(read func(io.Reader)) (pipe, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return pipe{}, err
	}
	p := pipe{r, w, make(chan struct{})}
	go func() {
		defer close(p.done)
		read(r)
	}()
	return p, nil
}

// finish waits for the reader, though not for a child that left the process group with the pipe open.
func (p pipe) finish() {
	_ = p.w.Close()
	_ = p.r.SetReadDeadline(time.Now().Add(proc.Grace))
	<-p.done
	_ = p.r.Close()
}

// tail keeps the last stderrLimit bytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-stderrLimit):]
	return len(p), nil
}
