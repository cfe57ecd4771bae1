package desk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// Grant gives a seat a role, a name, or both.
type Grant struct {
	Seat string `json:"seat"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
}

// clean refuses a grant that would not do for any seat, and puts its role and name into their stored form.
func (g *Grant) clean(by record.Caller) error {
	if err := RequirePerson(by, "give a seat a role or a name"); err != nil {
		return err
	}
	if g.Role == "" && g.Name == "" {
		return errors.New("there is nothing to grant; give --role lead, or --name NAME")
	}
	if g.Role != "" {
		if err := cleanName("role", &g.Role); err != nil {
			return err
		}
	}
	if g.Role == record.Lead && by.Token != "" {
		return errors.New("on a server the token makes a lead; have an admin run seconder token create NAME --scope lead")
	}
	if g.Name != "" {
		return cleanName("name", &g.Name)
	}
	return nil
}

// PreviewGrant refuses what Grant would, and returns the seat that is meant.
func (d *Desk) PreviewGrant(ctx context.Context, by record.Caller, g *Grant) (record.Member, error) {
	if err := g.clean(by); err != nil {
		return record.Member{}, err
	}
	return d.reviseRoster(ctx, by, func(members []record.Member) (rosterEdit, error) {
		i, err := named(members, g.Seat)
		return rosterEdit{members: members, seat: i}, err
	})
}

// Grant records a person's grant. A name moves from the seat that had it.
func (d *Desk) Grant(ctx context.Context, by record.Caller, g Grant) (record.Member, error) {
	if _, err := d.PreviewGrant(ctx, by, &g); err != nil {
		return record.Member{}, err
	}
	return d.reviseRoster(ctx, by, func(members []record.Member) (rosterEdit, error) {
		i, err := named(members, g.Seat)
		if err != nil {
			return rosterEdit{}, err
		}
		m := &members[i]
		var given []string
		if g.Role != "" && !slices.Contains(m.Roles, g.Role) {
			m.Roles = append(m.Roles, g.Role)
			given = append(given, "the role "+g.Role)
		}
		if g.Name != "" && m.Name != g.Name {
			for j := range members {
				if members[j].Name == g.Name {
					members[j].Name = ""
				}
			}
			m.Name = g.Name
			given = append(given, "the name "+g.Name)
		}
		edit := rosterEdit{members: members, seat: i}
		if len(given) > 0 {
			edit.change = "gave " + m.ID + " " + strings.Join(given, " and ")
		}
		return edit, nil
	})
}
