package server

import (
	"context"
	"database/sql"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/ledger"
)

// channel is where servers on PostgreSQL tell each other which project has a new record, and on which topics.
const channel = "seconder_appended"

// recheck bounds the delay from a notice that is lost, or that another process on a SQLite file cannot give.
const recheck = 2 * time.Second

// topic stands for some of a project's threads, so that a record wakes few of those who wait for a review.
type topic uint32

// anything is the topic of every record, and those of threads come before it.
const anything topic = 1024

func topicOf(thread ledger.Key) topic { return topic(crc32.ChecksumIEEE([]byte(thread))) % anything }

func topicsOf(entries []ledger.Entry) []topic {
	topics := []topic{anything}
	for _, e := range entries {
		for _, key := range e.Keys {
			if strings.HasPrefix(string(key), string(keys.Thread(""))) && !slices.Contains(topics, topicOf(key)) {
				topics = append(topics, topicOf(key))
			}
		}
	}
	return topics
}

// notice is what goes over the channel.
type notice struct {
	Project string  `json:"project"`
	Topics  []topic `json:"topics"`
}

// news wakes those who wait on a project.
type news struct {
	mu   sync.Mutex
	next map[topic]chan struct{}
}

func newNews() *news { return &news{next: map[topic]chan struct{}{}} }

func (n *news) watch(on topic) <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next[on] == nil {
		n.next[on] = make(chan struct{})
	}
	return n.next[on]
}

func (n *news) tell(topics []topic) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, on := range topics {
		if waiting := n.next[on]; waiting != nil {
			close(waiting)
			delete(n.next, on)
		}
	}
}

type observer struct {
	team    *Server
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
	if len(o.team.Pages) > 0 && slices.ContainsFunc(entries, mayPage) {
		if _, err := o.team.jobs.InsertTx(ctx, tx, pageJob{Project: o.project.id}, nil); err != nil {
			return err
		}
	}
	if o.team.db.Postgres {
		told, _ := json.Marshal(notice{o.project.id, topicsOf(entries)}) // Strings and numbers always encode.
		_, err = tx.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, string(told))
	}
	return err
}

func (o observer) Appended(entries []ledger.Entry) { o.project.news.tell(topicsOf(entries)) }

// Listen passes on what other processes record, until the context ends.
func (t *Server) Listen(ctx context.Context) {
	for t.db.Postgres && ctx.Err() == nil {
		if err := t.listen(ctx); ctx.Err() == nil {
			t.Log.Warn("not listening to the database", "error", err)
			sleep(ctx, time.Second)
		}
	}
}

func (t *Server) listen(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, t.Database)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	for {
		heard, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		var n notice
		if json.Unmarshal([]byte(heard.Payload), &n) != nil {
			continue
		}
		t.mu.Lock()
		if p := t.projects[n.Project]; p != nil {
			p.news.tell(n.Topics)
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

// until looks again after each record on a topic, until there is an answer, the time is up or stop is closed.
func (v *Session) until(on topic, limit time.Duration, stop <-chan struct{}, look func() (bool, error)) error {
	end := time.After(min(limit, ops.LongestWait))
	for {
		changed := v.project.news.watch(on)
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
func (v *Session) Progress(ctx context.Context, w ops.Wait, stop <-chan struct{}) (now ops.Waited, err error) {
	if now.Progress, err = v.Desk.Progress(ctx, w.Assignment); err != nil || now.Done {
		return now, err
	}
	on := topicOf(keys.Thread(now.Assignment.Thread))
	if now.Assignment.ForSeat() {
		on = anything // Seats come and go outside the thread.
	}
	err = v.until(on, ops.LongestWait, stop, func() (_ bool, err error) {
		if now.Progress, err = v.Desk.Progress(ctx, w.Assignment); err == nil && !now.Done && now.Awaited == nil {
			now.Unattended, err = v.team.unattended(ctx, reviewJob{Project: v.project.id, Assignment: w.Assignment})
		}
		return now.Done || now.Seq > w.After || (now.Unattended && time.Since(v.began) > recheck), err
	})
	return now, err
}

// Revision waits for any record.
func (v *Session) Revision(ctx context.Context, w ops.Watch, stop <-chan struct{}) (now ops.Seq, err error) {
	err = v.until(anything, time.Duration(w.Milliseconds)*time.Millisecond, stop, func() (_ bool, err error) {
		now.Seq, err = v.Reports.Revision(ctx)
		return now.Seq != w.After, err
	})
	return now, err
}
