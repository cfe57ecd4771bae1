package desk

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// Lease is how long a seat stays live after its last call, where its process cannot tell.
const Lease = 15 * time.Minute

// keptAway is how long the roster remembers a seat that is not live.
const keptAway = 7 * 24 * time.Hour

// Roster returns the seats that have joined.
func (d *Desk) Roster(ctx context.Context) (roster.Roster, error) {
	return roster.Read(ctx, d.ledger, time.Now())
}

// Join adds the caller to the roster, with the roles that any seat may take.
func (d *Desk) Join(ctx context.Context, by record.Caller, roles []string) (record.Member, error) {
	switch {
	case by.Kind == record.CallerProcess:
		return record.Member{}, fmt.Errorf("only an agent or a person can take a seat, and this is a plain process: %s; "+
			"run it in the agent that will review", by.Seen)
	case !by.Is(by):
		return record.Member{}, fmt.Errorf("this %s shows neither its process nor a session id, so it cannot be told from another; "+
			"run seconder outside its sandbox", by.Agent)
	}
	roles = slices.Clone(roles)
	for i := range roles {
		if err := cleanName("role", &roles[i]); err != nil {
			return record.Member{}, err
		}
	}
	joined, err := d.reviseRoster(ctx, by, func(members []record.Member) (rosterEdit, error) {
		edit := takeSeat(members, by)
		m := &edit.members[edit.seat]
		for _, role := range roles {
			if slices.Contains(m.Roles, role) {
				continue
			}
			if role == record.Lead {
				return rosterEdit{}, fmt.Errorf("only a person makes a lead; run seconder seat join, "+
					"then have a person run seconder seat grant %s --role lead", m.ID)
			}
			m.Roles = append(m.Roles, role)
			edit.change = m.ID + " joined as " + strings.Join(m.Roles, ", ")
		}
		return edit, nil
	})
	if err != nil {
		return joined, err
	}
	return joined, d.Attend(ctx, by, 0)
}

// takeSeat finds the caller's seat, or adds one without roles.
func takeSeat(members []record.Member, by record.Caller) rosterEdit {
	i := slices.IndexFunc(members, func(m record.Member) bool { return by.Is(m.Caller) })
	if i >= 0 && !members[i].Left {
		return rosterEdit{members: members, seat: i}
	}
	if i < 0 && by.Session != "" {
		// A session that is resumed in a new process is still one reviewer. What a person granted has lapsed.
		i = slices.IndexFunc(members, func(m record.Member) bool { return m.Caller.Session == by.Session })
	}
	m := record.Member{ID: by.ID(), Caller: by, Joined: time.Now().UTC().Truncate(time.Millisecond)}
	if i >= 0 {
		m.ID = members[i].ID
		members = slices.Delete(members, i, i+1)
	}
	members = append(members, m)
	return rosterEdit{members: members, seat: len(members) - 1, change: m.ID + " joined"}
}

// Leave takes a seat's roles and name away. Without a name it is the caller's seat; only a person can name another.
func (d *Desk) Leave(ctx context.Context, by record.Caller, name string) (record.Member, error) {
	return d.reviseRoster(ctx, by, func(members []record.Member) (rosterEdit, error) {
		i, err := leaver(members, by, name)
		if err != nil {
			return rosterEdit{}, err
		}
		m := &members[i]
		m.Left = true
		m.Roles = nil
		m.Name = ""
		return rosterEdit{members: members, seat: i, change: m.ID + " left"}, nil
	})
}

// leaver finds the seat that is to leave, if the caller may remove it.
func leaver(members []record.Member, by record.Caller, name string) (int, error) {
	if name == "" {
		i := slices.IndexFunc(members, func(m record.Member) bool { return !m.Left && by.Is(m.Caller) })
		if i < 0 {
			return 0, fmt.Errorf("%s has no seat to leave; see seconder seat list", by)
		}
		return i, nil
	}
	i, err := named(members, name)
	if err != nil {
		return 0, err
	}
	if by.Is(members[i].Caller) {
		return i, nil
	}
	return i, RequirePerson(by, "remove another seat")
}

func cleanName(what string, name *string) error {
	*name = Canonical(*name)
	if !regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,63}$`).MatchString(*name) {
		return fmt.Errorf("%.80q cannot be a %s; use up to 64 letters, digits, dots, dashes and underscores", *name, what)
	}
	return nil
}

// named finds the one seat with an id, a name or a session id.
func named(members []record.Member, name string) (int, error) {
	var found []int
	for i, m := range members {
		if m.Holds("seat:"+strings.TrimPrefix(name, "seat:")) || (!m.Left && name != "" && m.Caller.Session == name) {
			found = append(found, i)
		}
	}
	switch len(found) {
	case 0:
		return 0, UnknownError{Kind: "seat", ID: name, Cure: "have its agent run seconder seat join, and see seconder seat list"}
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%q means more than one seat; give an id from seconder seat list", name)
}

// rosterEdit is the roster as an operation would leave it.
type rosterEdit struct {
	members []record.Member
	// seat is the index of the member that the operation is about.
	seat int
	// change describes the edit for the log. When it is empty, nothing is stored.
	change string
}

// reviseRoster stores the edit that revise makes, and returns the member that the edit is about.
func (d *Desk) reviseRoster(
	ctx context.Context, by record.Caller, revise func([]record.Member) (rosterEdit, error),
) (record.Member, error) {
	return retry(func() (record.Member, error) {
		was, err := d.Roster(ctx)
		if err != nil {
			return record.Member{}, err
		}
		var members []record.Member
		for _, m := range was.Members {
			if m.Live || by.Is(m.Caller) || time.Since(m.Presence.Until) < keptAway || time.Since(m.Joined) < keptAway {
				members = append(members, m.Member)
			}
		}
		edit, err := revise(members)
		if err != nil {
			return record.Member{}, err
		}
		member := edit.members[edit.seat]
		if edit.change == "" {
			return member, nil
		}
		next := &record.Roster{Meta: ledger.NewMeta("o"), Members: edit.members, Change: edit.change, By: by}
		guard := ledger.Guard{Keys: []ledger.Key{ledger.KindKey(next)}, After: was.Seq}
		return member, d.ledger.Append(ctx, guard, ledger.Entry{Record: next})
	})
}

// Attend renews the caller's lease, if it has a seat, and notes that it has read its notices up to a sequence number.
func (d *Desk) Attend(ctx context.Context, by record.Caller, read int64) error {
	seats, err := d.Roster(ctx)
	if err != nil {
		return err
	}
	id := by.ID()
	m := seats.Of(by)
	if m != nil {
		id = m.ID
	}
	was, err := roster.PresenceOf(ctx, d.ledger, id)
	if err != nil {
		return err
	}
	now := record.Presence{Member: id, Read: max(read, was.Read)}
	if len(by.Above) > 0 && !by.Process.Known() {
		now.Host = by.Above[0]
	}
	renew := m != nil && (time.Until(was.Until) < Lease*2/3 || now.Host != was.Host)
	if !renew && read <= was.Read {
		return nil
	}
	return d.add(ctx, func() ledger.Entry {
		now.Meta = ledger.NewMeta("e")
		now.Until = now.At.Add(Lease)
		return ledger.Entry{Record: &now, Keys: []ledger.Key{keys.Presence(id)}}
	})
}

// Canonical returns a role or a seat's name as it is stored.
func Canonical(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
