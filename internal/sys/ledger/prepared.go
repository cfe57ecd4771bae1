package ledger

import (
	"context"
	"database/sql"
	"sync"
)

// prepared keeps a clone's most frequent queries compiled, since SQLite takes longer to compile one than to run it.
type prepared struct {
	mu     sync.Mutex
	byText map[string]*sql.Stmt
}

// frequent runs a short query whose text is one of a few.
func (l *Ledger) frequent(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	if l.prepared == nil {
		return l.db.QueryContext(ctx, text, args...)
	}
	statement, err := l.prepared.get(ctx, l.db, text)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *prepared) get(ctx context.Context, db *sql.DB, text string) (*sql.Stmt, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.byText[text]; known != nil {
		return known, nil
	}
	statement, err := db.PrepareContext(ctx, text) //nolint:sqlclosecheck // It ends with the database.
	if err != nil {
		return nil, err
	}
	p.byText[text] = statement
	return statement, nil
}
