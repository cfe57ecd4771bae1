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
	"seconder/internal/sys/ledger"
)

// channel is where servers on PostgreSQL tell each other which project has a new record, and on which topics.
const channel = "seconder_appended"

// topic stands for some of a project's threads, so that a record wakes few of those who wait for a review.
type topic uint32

// anything is the topic of every record. The topics of threads are the numbers below it.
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

// observer is told of each write to a project's ledger.
type observer struct {
	server  *Server
	project *project
}

// Appending queues the work on an assignment in the write that records it, so neither is ever without the other.
func (o observer) Appending(ctx context.Context, tx *sql.Tx, entries []ledger.Entry) error {
	for _, e := range entries {
		if a, ok := e.Record.(*record.Assignment); ok {
			if _, err := o.server.jobs.InsertTx(ctx, tx, firstJob(o.project.id, a), nil); err != nil {
				return err
			}
		}
	}
	if len(o.server.Pages) > 0 && slices.ContainsFunc(entries, mayPage) {
		if _, err := o.server.jobs.InsertTx(ctx, tx, pageJob{Project: o.project.id}, nil); err != nil {
			return err
		}
	}
	if !o.server.db.Postgres {
		return nil
	}
	told, _ := json.Marshal(notice{Project: o.project.id, Topics: topicsOf(entries)}) // Strings and numbers always encode.
	_, err := tx.ExecContext(ctx, "SELECT pg_notify($1, $2)", channel, string(told))
	return err
}

func (o observer) Appended(entries []ledger.Entry) { o.project.news.tell(topicsOf(entries)) }

// Listen passes on what other processes record, until the context ends.
func (s *Server) Listen(ctx context.Context) {
	for s.db.Postgres && ctx.Err() == nil {
		err := s.listen(ctx)
		if ctx.Err() != nil {
			return
		}
		s.Log.Warn("not listening to the database", "error", err)
		sleep(ctx, time.Second)
	}
}

func (s *Server) listen(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.Database)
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
		s.mu.Lock()
		if p := s.projects[n.Project]; p != nil {
			p.news.tell(n.Topics)
		}
		s.mu.Unlock()
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
