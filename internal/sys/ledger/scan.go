package ledger

import (
	"context"
	"database/sql"
	"errors"
)

// Stored is a record that has not been decoded. Body is only valid during the call that it is passed to.
type Stored struct {
	Seq      int64
	ID, Kind string
	Body     []byte
	// Damage is set when the record is missing, or not as it was written.
	Damage error
}

var errEnough = errors.New("the scan was ended")

// Scan hands over the records after one sequence number and up to another that are filed under any of the keys, newest
// first, until each returns false. It goes on past a damaged one. each must not use the ledger.
func (l *Ledger) Scan(ctx context.Context, after, upTo int64, keys []Key, each func(Stored) bool) error {
	// Most scans end early, and between two pages a long one keeps no writer waiting.
	size := int64(2 * pageSize)
	for upTo > after {
		q := query{Ledger: l}
		filed := " WHERE " + q.anyOf(keys...) + " AND seq > " + q.arg(max(after, upTo-size)) + " AND seq <= " + q.arg(upTo)
		text := "SELECT found.seq, COALESCE(id, ''), COALESCE(kind, ''), body, COALESCE(checksum, -1)" +
			" FROM (SELECT seq FROM lookups" + filed +
			" UNION SELECT seq FROM lookup_copies" + filed + " ORDER BY seq DESC LIMIT " + q.arg(size) + ") AS found" +
			" LEFT JOIN records ON records.project = " + q.arg(l.project) + " AND records.seq = found.seq ORDER BY found.seq DESC"
		var s Stored
		var sum int64
		var body sql.RawBytes
		err := scan(ctx, l.db, text, q.args, []any{&s.Seq, &s.ID, &s.Kind, &body, &sum}, func() error {
			s.Body, s.Damage = body, nil
			if checksum(s.Seq, s.Kind, body) != sum {
				s.Damage = l.fault(ctx, altered(s.Seq))
			}
			if !each(s) {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		if err != nil {
			return l.fault(ctx, err)
		}
		upTo -= size
		size = min(2*size, 64*pageSize)
	}
	return nil
}
