package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

type inboxInput struct {
	checkoutArg
	Role        string `json:"role,omitempty" jsonschema:"Take a seat with this role, usually reviewer. Reviews come to it when the policy's review.by names the role. Giving it again does no harm."`
	Leave       bool   `json:"leave,omitempty" jsonschema:"Give up your seat, so that its reviews go to another."`
	WaitSeconds int    `json:"wait_seconds,omitempty" jsonschema:"How long to wait until there is something for you: 0 by default, and 40 at most."`
}

type item struct {
	Kind      report.ItemKind `json:"kind" jsonschema:"review, author, person or notice."`
	Candidate string          `json:"candidate"`
	PatchID   string          `json:"patch_id"`
	Branch    string          `json:"branch,omitempty"`
	Subject   string          `json:"subject"`
	Since     time.Time       `json:"since"`
	Yours     bool            `json:"yours" jsonschema:"It is for you to act."`
	Reasons   []gate.Reason   `json:"reasons,omitempty"`
	Text      string          `json:"text,omitempty" jsonschema:"What a notice says."`
	packet
}

type listing struct {
	Checkout string       `json:"checkout"`
	Seat     *report.Seat `json:"seat,omitempty" jsonschema:"Yours, if you have joined."`
	Items    []item       `json:"items"`
	Pending  bool         `json:"pending" jsonschema:"Nothing came for you during the wait. Call again to wait on."`
	advice
}

func inbox(ctx context.Context, c call, in inboxInput) (listing, error) {
	if in.Role != "" || in.Leave {
		if err := c.reseat(ctx, in); err != nil {
			return listing{}, err
		}
	}
	open := func(access desk.Access) (*workspace.Workspace, error) { return c.open(ctx, access) }
	items, err := workspace.Inbox(ctx, open, c.wait(in.WaitSeconds))
	if err != nil {
		return listing{}, err
	}
	w, err := c.open(ctx, desk.Read)
	if err != nil {
		return listing{}, err
	}
	defer w.Close()
	out := listing{Checkout: c.root, Items: []item{}, Pending: in.WaitSeconds > 0}
	for _, i := range items {
		stored, err := ops.Candidate.Call(ctx, w, ops.ID{ID: i.Candidate})
		if err != nil {
			return listing{}, err
		}
		shown := item{
			Kind: i.Kind, Candidate: i.Candidate, PatchID: i.PatchID, Branch: i.Branch, Subject: i.Subject, Since: i.Since,
			Yours: i.Yours, Reasons: i.Reasons, Text: i.Text, packet: packet{Change: c.changeOf(stored)},
		}
		if i.Packet != nil {
			shown.fill(i.Packet)
		}
		out.Items = append(out.Items, shown)
		if i.Yours || i.Kind == report.Notice {
			out.Pending = false
		}
	}
	seats, err := ops.Seats.Call(ctx, w, ops.None{})
	if err != nil {
		return out, err
	}
	if i := slices.IndexFunc(seats, func(s report.Seat) bool { return s.You }); i >= 0 {
		out.Seat = &seats[i]
	}
	out.Next, err = out.next(ctx, w)
	if err != nil {
		return out, err
	}
	out.Items, out.Shortened = fit(out.Items, resultBudget, shortItems)
	return out, nil
}

// reseat joins or leaves, and moves waiting reviews on.
func (c call) reseat(ctx context.Context, in inboxInput) error {
	if in.Leave && in.Role != "" {
		return errors.New("role takes a seat and leave gives it up; give one of them")
	}
	w, err := c.writer(ctx)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := w.Rules(ctx); err != nil {
		return err
	}
	if !in.Leave {
		// Reading the inbox, which follows, reroutes the waiting reviews to the new seat.
		_, err := ops.Join.Call(ctx, w, ops.Roles{Roles: []string{in.Role}})
		return err
	}
	if _, err := ops.Leave.Call(ctx, w, ops.ID{}); err != nil {
		return err
	}
	// A failure does no harm, since whoever waits for those reviews moves them on too.
	_ = w.RerouteReviews(ctx)
	return nil
}

func (l listing) next(ctx context.Context, w *workspace.Workspace) (string, error) {
	if i := slices.IndexFunc(l.Items, func(i item) bool { return i.Yours }); i >= 0 {
		tool := "review_status"
		if l.Items[i].Kind == report.ForReviewer {
			tool = "review_candidate"
		}
		return fmt.Sprintf("Call %s with the candidate %s.", tool, l.Items[i].Candidate), nil
	}
	if l.Seat == nil {
		return "Nothing is for you to do. You have no seat, so no review comes to you; if you were asked to review, " +
			"call review_inbox with role.", nil
	}
	rules, err := w.Rules(ctx)
	if err != nil {
		return "", err
	}
	m := record.Member{ID: l.Seat.ID, Name: l.Seat.Name, Roles: l.Seat.Roles}
	if !slices.ContainsFunc(rules.Review.By, m.Holds) && !slices.Contains(m.Roles, record.Lead) {
		return fmt.Sprintf("review.by is [%s], so no review comes to your seat, %s. Tell your user, "+
			"who can change that with seconder policy set or seconder seat grant.",
			strings.Join(rules.Review.By, ", "), m.ID), nil
	}
	return "Nothing is for you to do yet. Call review_inbox with wait_seconds 40 to wait on.", nil
}

// shortItems cuts the items' contents before their number, since a notice is shown only once.
func shortItems(all []item, l limit) []item {
	kept := earliest(all, l.items*5)
	for i := range kept {
		it := &kept[i]
		it.packet = shortPacket(it.packet, l)
		it.Reasons = l.reasons(it.Reasons)
		l.cut(&it.Subject, &it.Text)
	}
	return kept
}
