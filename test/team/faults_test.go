package team_test

import (
	"context"
	"database/sql"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
	"seconder/test/postgres"
	"seconder/test/world"
)

// site is a server that runs no reviews itself, and an author who has committed a change.
type site struct {
	*world.World
	t      *testing.T
	server *world.Server
	author *world.Actor
	rev    *world.Reviewer
}

func newSite(t *testing.T, database, policy string) *site {
	w := world.New(t)
	claude := w.Start(world.Options{NoInit: true, Policy: policy})
	s := &site{World: w, t: t, server: w.Serve(database, "--reviews", "0"), rev: w.Reviewer("rev")}
	s.server.Guard()
	s.author = s.server.Login(claude, "first", "author")
	s.author.Commit(world.Files{"pay.go": world.Pay + "\nvar share = total / n\n"})
	return s
}

// once is an answer that is given when the file is made.
func (s *site) once(file string, a world.Answer) world.Answer {
	a.WaitFor = s.Path(file)
	return a
}

func (s *site) allow(file string) { s.Write(s.Root, world.Files{file: ""}) }

func (s *site) called(r *world.Reviewer, times int) {
	s.t.Helper()
	s.Until(r.Name+" to be called", func() bool { return len(r.Calls()) >= times })
}

// midReview starts a review, and returns once the reviewer has it.
func (s *site) midReview() *world.Job {
	s.t.Helper()
	job := s.author.Start("seconder", "review", "--json")
	s.called(s.rev, 1)
	return job
}

// outcomes lists the thread's reviews, as in "rev:error rev:approve".
func outcomes(r world.Result) string {
	var all []string
	for _, review := range r.Decision().Reviews {
		all = append(all, review.Reviewer+":"+review.Outcome)
	}
	return strings.Join(all, " ")
}

func (s *site) recorded(want string) {
	s.t.Helper()
	if have := outcomes(s.author.Status()); have != want {
		s.t.Fatalf("the reviews are %q, not %q", have, want)
	}
}

func divides() world.Answer { return world.Rejection("pay.go", "total / n") }

func TestFaults(t *testing.T) {
	t.Parallel()
	// Most of their time goes in waiting for leases, so they all run at once, whatever -parallel says.
	var all sync.WaitGroup
	defer all.Wait()
	run := func(name string, test func(*testing.T)) { all.Go(func() { t.Run(name, test) }) }
	run("sqlite/server killed", func(t *testing.T) { loneServerKilled(t, "") })
	run("postgres", func(t *testing.T) {
		cluster := postgres.Start(t)
		var shared sync.WaitGroup
		defer shared.Wait()
		for name, test := range map[string]func(*testing.T, string){"server killed": serverKilled, "worker killed": workerKilled,
			"frozen approval": frozenApproval, "frozen rejection": frozenRejection, "shutdown": shutdown, "two servers": twoServers,
			"frozen writer": frozenWriter} {
			shared.Go(func() { t.Run(name, func(t *testing.T) { test(t, cluster.Database(t)) }) })
		}
	})
	run("database killed", databaseKilled)
}

func TestAWorkersConfigurationBreaks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "", "")
	worker := s.server.Worker()
	good, err := os.ReadFile(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	s.Write(s.Home, world.Files{".config/seconder/config.yml": "private_words: 1\n"})
	r := s.author.Run("seconder", "review", "--json")
	r.Held("review-failed")
	r.Says("the worker's user configuration is broken")
	if strings.Contains(r.Stdout+r.Stderr, "private_words") || !strings.Contains(worker.SoFar().Stderr, "private_words") {
		t.Errorf("the file's fault belongs in the worker's log alone: %v\n%v", r, worker.SoFar())
	}
	s.Write(s.Home, world.Files{".config/seconder/config.yml": string(good)})
	s.rev.Will(world.Answer{})
	s.author.Run("seconder", "review").Exits(0)
}

// loneServerKilled kills a server that is its own worker.
func loneServerKilled(t *testing.T, database string) {
	s := newSite(t, database, "")
	s.server.Kill()
	s.server.Restart("--reviews", "1")
	s.rev.Will(s.once("never", world.Answer{}), divides())
	review := s.midReview()
	s.server.Kill()
	s.author.Push().Fails().Says("nothing is admitted without the server")
	s.server.Restart("--reviews", "1")
	review.Wait().Held("changes-requested")
	s.recorded("rev:error rev:changes")
}

// serverKilled has the verdict come while no server runs.
func serverKilled(t *testing.T, database string) {
	s := newSite(t, database, "")
	s.rev.Will(s.once("go", world.Answer{}))
	review := s.author.Start("seconder", "review", "--json")
	s.Until("review to miss a worker", func() bool { return strings.Contains(review.SoFar().Stderr, "no worker") })
	s.server.Kill()
	worker := s.server.Worker()
	s.called(s.rev, 1)
	s.author.Status().Exits(1).Says("nothing is admitted without the server")
	s.allow("go")
	s.Until("the verdict", func() bool { return strings.Contains(worker.SoFar().Stderr, `"msg":"review"`) })
	s.server.Restart()
	s.author.Review().Admitted("approved")
	s.recorded("rev:approve")
	s.rev.WasCalled(1)
}

func workerKilled(t *testing.T, database string) {
	s := newSite(t, database, "")
	s.rev.Will(s.once("never", world.Answer{}), s.once("go", world.Answer{}))
	first := s.server.Worker()
	review := s.midReview()
	s.server.Worker()
	s.server.Worker()
	first.Kill()
	s.called(s.rev, 2)
	s.author.Status().Held()
	s.allow("go")
	review.Wait().Admitted("approved")
	s.recorded("rev:error rev:approve")
	s.rev.WasCalled(2)
}

// freeze stops a worker in mid-review until another has taken over. Its reviewer answers meanwhile.
func (s *site) freeze(late, next world.Answer) (review, frozen *world.Job) {
	s.rev.Will(s.once("late", late), next)
	frozen = s.server.Worker()
	review = s.midReview()
	frozen.Signal(syscall.SIGSTOP)
	s.allow("late")
	s.server.Worker()
	s.called(s.rev, 2)
	return review, frozen
}

func (s *site) thaw(frozen *world.Job) {
	frozen.Signal(syscall.SIGCONT)
	s.Until("the late answer", func() bool { return strings.Contains(frozen.SoFar().Stderr, `"msg":"review"`) })
}

// frozenApproval has one reviewer approve twice where two are wanted.
func frozenApproval(t *testing.T, database string) {
	s := newSite(t, database, "review: {approvals: 2}\n")
	second := s.AddReviewer("second", "other")
	second.Will(s.once("go", world.Answer{}))
	review, frozen := s.freeze(world.Answer{}, world.Answer{})
	s.called(second, 1)
	s.thaw(frozen)
	s.recorded("rev:error rev:approve rev:approve")
	s.author.Status().Held("no-review")
	s.allow("go")
	review.Wait().Admitted("approved")
	second.WasCalled(1)
}

// frozenRejection has a no come from a worker that has lost its lease.
func frozenRejection(t *testing.T, database string) {
	s := newSite(t, database, "")
	review, frozen := s.freeze(divides(), s.once("go", world.Answer{}))
	s.thaw(frozen)
	s.allow("go")
	review.Wait().Held("changes-requested")
	s.recorded("rev:error rev:changes rev:approve")
}

func databaseKilled(t *testing.T) {
	cluster := postgres.Start(t)
	s := newSite(t, cluster.Database(t), "")
	s.rev.Will(s.once("go", divides()), world.Answer{})
	s.server.Worker()
	review := s.midReview()
	cluster.Kill()
	s.allow("go")
	s.author.Status().Exits(1).Says("cannot use its database")
	s.author.Push().Fails()
	res, err := http.Get(s.server.URL + "/readyz")
	if err != nil || res.Body.Close() != nil || res.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("without its database, the server's readiness is %v, %v", res, err)
	}
	cluster.Restart()
	review.Wait().Held("changes-requested")
	s.recorded("rev:changes")

	s.author.Commit(world.Files{"pay.go": world.Pay + "\nvar share = split(total)\n"})
	s.author.Review().Admitted("approved")
	cluster.Kill()
	s.author.Status().Exits(1) // The server remembers this change, and must not answer from memory.
	cluster.Restart()
	s.Until("the server to reconnect", func() bool { return s.author.Status().Code == 0 })
	s.recorded("rev:changes rev:approve")
}

func shutdown(t *testing.T, database string) {
	s := newSite(t, database, "")
	s.rev.Will(s.once("never", world.Answer{}), s.once("go", world.Answer{}))
	hasty := s.server.Worker("--grace", "100ms")
	review := s.midReview()
	hasty.Signal(syscall.SIGTERM)
	hasty.Wait().Exits(0)

	// The review that was cut off goes to the next worker, which has the time to finish it.
	patient := s.server.Worker()
	s.called(s.rev, 2)
	patient.Signal(syscall.SIGTERM)
	s.server.Signal(syscall.SIGTERM)
	s.server.Wait().Exits(0)
	s.server.Restart()
	s.allow("go")
	patient.Wait().Exits(0)
	review.Wait().Admitted("approved")
	s.recorded("rev:error rev:approve")
}

func twoServers(t *testing.T, database string) {
	s := newSite(t, database, "")
	s.rev.Will(divides(), world.Answer{})
	s.server.Worker()
	s.author.Review().Held("changes-requested")

	// The other server never gets the rejected commit from a client.
	cache := s.Path("cache")
	other := s.Serve(database, "--reviews", "0", "--cache", cache)
	submitted := s.author.Dir
	s.author = other.Login(s.author, "second", "author")
	s.author.Git("pull", "-q", submitted, "work")
	rebased := func(header string) {
		s.Upstream(world.Files{"pay.go": header + world.Pay})
		s.author.Rebase()
		s.author.Status().Held("changes-requested")
	}
	rebased("// Package shop sells.\n")
	succeeds(t, os.Rename(cache, s.Path("deleted")))
	rebased("// Package shop sells and buys.\n")
	s.author.Review().Held("changes-requested")
	s.rev.WasCalled(1)

	s.author.Commit(world.Files{"pay.go": world.Pay + "\nvar share = split(total)\n"})
	s.author.Review().Admitted("approved")
}

// halfWritten stops a write in the middle, while it has the project's lock.
type halfWritten struct{ began, end chan struct{} }

func (s halfWritten) Appending(context.Context, *sql.Tx, []ledger.Entry) error {
	close(s.began)
	<-s.end
	return nil
}

func (halfWritten) Appended([]ledger.Entry) {}

func frozenWriter(t *testing.T, database string) {
	ctx, cancel := context.WithTimeout(t.Context(), world.Patience)
	defer cancel()
	db := got(ledger.Connect(ctx, database))(t)
	defer db.SQL.Close()
	succeeds(t, db.Migrate(ctx, func() error { return nil }))
	write := func(id string, o ledger.Observer) error {
		return db.Project("shop", o).Append(ctx, ledger.Guard{}, ledger.Entry{Record: &record.Defect{Meta: record.Meta{ID: id}}})
	}
	frozen, ended := halfWritten{make(chan struct{}), make(chan struct{})}, make(chan error, 1)
	go func() { ended <- write("d1", frozen) }()
	<-frozen.began
	succeeds(t, write("d2", nil))
	if close(frozen.end); <-ended == nil {
		t.Fatal("a write that lost its turn was acknowledged")
	}
}
