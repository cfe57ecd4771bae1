package team

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"seconder/internal/ledger"
	"seconder/internal/record"
	"seconder/internal/wire"
)

// channel is where servers on PostgreSQL tell each other which project has a new record.
const channel = "seconder_appended"

// recheck bounds the delay from a notice that is lost, or that another process on a SQLite file cannot give.
const recheck = 2 * time.Second

// news wakes those who wait on a project.
type news struct {
	mu   sync.Mutex
	next chan struct{}
}

func (n *news) watch() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next == nil {
		n.next = make(chan struct{})
	}
	return n.next
}

func (n *news) tell() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next != nil {
		close(n.next)
		n.next = nil
	}
}

type observer struct {
	team    *Team
	project *project
}

// Appending queues the work on an assignment in the write that records it, so neither is ever without the other.
func (o observer) Appending(ctx context.Context, tx *sql.Tx, entries []ledger.Entry) (err error) {
	for _, e := range entries {
		if a, ok := e.Record.(*record.Assignment); ok {
			if _, err := o.team.jobs.InsertTx(ctx, tx, firstJob(o.project.id, a), nil); err != nil {
				return err
			}
		}
	}
	if o.team.db.Postgres {
		_, err = tx.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, o.project.id)
	}
	return err
}

func (o observer) Appended() { o.project.news.tell() }

// Listen passes on what other processes record, until the context ends.
func (t *Team) Listen(ctx context.Context) {
	for t.db.Postgres && ctx.Err() == nil {
		if err := t.listen(ctx); ctx.Err() == nil {
			t.Log.Warn("not listening to the database", "error", err)
			sleep(ctx, time.Second)
		}
	}
}

func (t *Team) listen(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, t.Database)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		t.mu.Lock()
		if p := t.projects[notice.Payload]; p != nil {
			p.news.tell()
		}
		t.mu.Unlock()
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// until looks again after each new record, until there is an answer, the time is up or stop is closed.
func (v *Visit) until(limit time.Duration, stop <-chan struct{}, look func() (bool, error)) error {
	end := time.After(min(limit, wire.LongestWait))
	for {
		changed := v.project.news.watch()
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(recheck):
		case <-end:
			return nil
		case <-stop:
			return nil
		}
	}
}

// Progress waits for news of an assignment.
func (v *Visit) Progress(ctx context.Context, w wire.Wait, stop <-chan struct{}) (now wire.Waited, err error) {
	err = v.until(wire.LongestWait, stop, func() (_ bool, err error) {
		if now.Progress, err = v.Desk.Progress(ctx, w.Assignment); err == nil && !now.Done && now.Awaited == nil {
			now.Unattended, err = v.team.unattended(ctx)
		}
		return now.Done || now.Seq > w.After || (now.Unattended && time.Since(v.began) > recheck), err
	})
	return now, err
}

// Revision waits for any record.
func (v *Visit) Revision(ctx context.Context, w wire.Watch, stop <-chan struct{}) (now wire.Seq, err error) {
	err = v.until(time.Duration(w.Milliseconds)*time.Millisecond, stop, func() (_ bool, err error) {
		now.Seq, err = v.Reports.Revision(ctx)
		return now.Seq != w.After, err
	})
	return now, err
}
