package desk

import (
	"context"
	"errors"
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
		return record.Member{}, fmt.Errorf("only an agent or a person can take a seat, and this is a plain process: %s; run it in the agent that will review", by.Seen)
	case !by.Is(by):
		return record.Member{}, fmt.Errorf("this %s shows neither its process nor a session id, so it cannot be told from another; run seconder outside its sandbox", by.Agent)
	}
	roles = slices.Clone(roles)
	for i := range roles {
		if err := cleanName("role", &roles[i]); err != nil {
			return record.Member{}, err
		}
	}
	joined, err := d.reviseRoster(ctx, by, func(members []record.Member) ([]record.Member, int, string, error) {
		m := record.Member{ID: by.ID(), Caller: by, Joined: time.Now().UTC().Truncate(time.Millisecond)}
		i := slices.IndexFunc(members, func(m record.Member) bool { return by.Is(m.Caller) })
		if i < 0 && by.Session != "" {
			// A session that is resumed in a new process is still one reviewer. What a person granted has lapsed.
			i = slices.IndexFunc(members, func(m record.Member) bool { return m.Caller.Session == by.Session })
		}
		if i >= 0 && (members[i].Left || !by.Is(members[i].Caller)) {
			m.ID = members[i].ID
			members, i = slices.Delete(members, i, i+1), -1
		}
		change := ""
		if i < 0 {
			members, i, change = append(members, m), len(members), m.ID+" joined"
		}
		for _, role := range roles {
			if slices.Contains(members[i].Roles, role) {
				continue
			} else if role == record.Lead {
				return nil, 0, "", fmt.Errorf("only a person makes a lead; run seconder seat join, then have a person run seconder seat grant %s --role lead", members[i].ID)
			}
			members[i].Roles = append(members[i].Roles, role)
			change = members[i].ID + " joined as " + strings.Join(members[i].Roles, ", ")
		}
		return members, i, change, nil
	})
	if err != nil {
		return joined, err
	}
	return joined, d.Attend(ctx, by, 0)
}

// Leave takes a seat's roles and name away: the caller's own or, for a person, the named one's.
func (d *Desk) Leave(ctx context.Context, by record.Caller, name string) (record.Member, error) {
	return d.reviseRoster(ctx, by, func(members []record.Member) (_ []record.Member, i int, _ string, err error) {
		if name != "" {
			if i, err = named(members, name); err == nil && !by.Is(members[i].Caller) {
				err = RequirePerson(by, "remove another seat")
			}
		} else if i = slices.IndexFunc(members, func(m record.Member) bool { return !m.Left && by.Is(m.Caller) }); i < 0 {
			err = fmt.Errorf("%s has no seat to leave; see seconder seat list", by)
		}
		if err != nil {
			return nil, 0, "", err
		}
		members[i].Left, members[i].Roles, members[i].Name = true, nil, ""
		return members, i, members[i].ID + " left", nil
	})
}

// Grant gives a seat a role, a name, or both.
type Grant struct {
	Seat string `json:"seat"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
}

// PreviewGrant refuses what Grant would, and returns the seat that is meant.
func (d *Desk) PreviewGrant(ctx context.Context, by record.Caller, g *Grant) (record.Member, error) {
	err := RequirePerson(by, "give a seat a role or a name")
	if err == nil && g.Role == "" && g.Name == "" {
		err = errors.New("there is nothing to grant; give --role lead, or --name NAME")
	}
	if err == nil && g.Role != "" {
		err = cleanName("role", &g.Role)
	}
	if err == nil && g.Role == record.Lead && by.Token != "" {
		err = errors.New("on a server the token makes a lead; have an admin run seconder token create NAME --scope lead")
	}
	if err == nil && g.Name != "" {
		err = cleanName("name", &g.Name)
	}
	if err != nil {
		return record.Member{}, err
	}
	return d.reviseRoster(ctx, by, func(members []record.Member) ([]record.Member, int, string, error) {
		i, err := named(members, g.Seat)
		return members, i, "", err
	})
}

// Grant records a person's grant. A name moves from the seat that had it.
func (d *Desk) Grant(ctx context.Context, by record.Caller, g Grant) (record.Member, error) {
	if _, err := d.PreviewGrant(ctx, by, &g); err != nil {
		return record.Member{}, err
	}
	return d.reviseRoster(ctx, by, func(members []record.Member) ([]record.Member, int, string, error) {
		i, err := named(members, g.Seat)
		if err != nil {
			return nil, 0, "", err
		}
		var given []string
		if g.Role != "" && !slices.Contains(members[i].Roles, g.Role) {
			members[i].Roles, given = append(members[i].Roles, g.Role), append(given, "the role "+g.Role)
		}
		if g.Name != "" && members[i].Name != g.Name {
			for j := range members {
				if members[j].Name == g.Name {
					members[j].Name = ""
				}
			}
			members[i].Name, given = g.Name, append(given, "the name "+g.Name)
		}
		if len(given) == 0 {
			return members, i, "", nil
		}
		return members, i, "gave " + members[i].ID + " " + strings.Join(given, " and "), nil
	})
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
		return 0, fmt.Errorf("there is no seat %q; have its agent run seconder seat join, and see seconder seat list", name)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%q means more than one seat; give an id from seconder seat list", name)
}

// reviseRoster stores the members that revise returns, unless it describes no change, and returns the one that it points to.
func (d *Desk) reviseRoster(ctx context.Context, by record.Caller, revise func([]record.Member) ([]record.Member, int, string, error)) (record.Member, error) {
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
		members, i, change, err := revise(members)
		if err != nil {
			return record.Member{}, err
		} else if change == "" {
			return members[i], nil
		}
		next := &record.Roster{Meta: ledger.NewMeta("o"), Members: members, Change: change, By: by}
		return members[i], d.ledger.Append(ctx, ledger.Guard{Keys: []ledger.Key{ledger.KindKey(next)}, After: was.Seq}, ledger.Entry{Record: next})
	})
}

// Attend renews the caller's lease, if it has a seat, and notes that it has read its notices up to a sequence number.
func (d *Desk) Attend(ctx context.Context, by record.Caller, read int64) error {
	seats, err := d.Roster(ctx)
	if err != nil {
		return err
	}
	id, m := by.ID(), seats.Of(by)
	if m != nil {
		id = m.ID
	}
	was, err := roster.PresenceOf(ctx, d.ledger, id)
	now := record.Presence{Member: id, Read: max(read, was.Read)}
	if len(by.Above) > 0 && !by.Process.Known() {
		now.Host = by.Above[0]
	}
	if renew := m != nil && (time.Until(was.Until) < Lease*2/3 || now.Host != was.Host); err != nil || (!renew && read <= was.Read) {
		return err
	}
	return d.add(ctx, func() ledger.Entry {
		now.Meta = ledger.NewMeta("e")
		now.Until = now.At.Add(Lease)
		return ledger.Entry{Record: &now, Keys: []ledger.Key{keys.Presence(id)}}
	})
}

// Canonical returns a role or a seat's name as it is stored.
func Canonical(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
