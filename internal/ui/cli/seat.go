package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/ui/view"
)

func (a *app) seatCommand() *cobra.Command {
	var roles []string
	join := &cobra.Command{
		Use: "join [--role ROLE]", Short: "Take a seat, to review what others submit", Args: takes(0, 0),
		Long: "The seat is this agent's session. It reviews when review.by names its role, as in role:reviewer.\n" +
			"With no role, it only waits for a person's grant.",
		Example: "  seconder seat join --role reviewer && seconder inbox --wait",
		RunE: a.seats(func(ctx context.Context, w *workspace.Workspace, _ []string) (record.Member, error) {
			return ops.Join.Call(ctx, w, ops.Roles{Roles: roles})
		}),
	}
	join.Flags().StringSliceVar(&roles, "role", nil, "the `ROLE` to hold; any but lead")
	leave := &cobra.Command{
		Use: "leave [SEAT]", Short: "Give up your seat; a person can name another's", Args: takes(0, 1),
		RunE: a.seats(func(ctx context.Context, w *workspace.Workspace, args []string) (record.Member, error) {
			return ops.Leave.Call(ctx, w, ops.ID{ID: first(args)})
		}),
	}
	list := &cobra.Command{
		Use: "list", Short: "List the seats, in the order in which they are asked", Args: takes(0, 0),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			seats, err := ops.Seats.Call(ctx, w, ops.None{})
			if err != nil {
				return err
			}
			return a.print(struct {
				Seats []report.Seat `json:"seats"`
			}{seats}, func() { a.out.Seats(seats) })
		}),
	}
	return parent("seat", "Keep a running agent as a reviewer", join, list, leave, a.grantCommand())
}

func (a *app) grantCommand() *cobra.Command {
	var grant desk.Grant
	cmd := &cobra.Command{
		Use: "grant SEAT (--role ROLE | --name NAME)", Short: "Make a seat a lead, or name it for seat:NAME (a person)",
		Args: takes(1, 1),
		Long: "SEAT is an id, a name or a session id from seconder seat list. A grant lasts until the seat leaves or ends.",
		RunE: a.seats(func(ctx context.Context, w *workspace.Workspace, args []string) (record.Member, error) {
			grant.Seat = args[0]
			// The question below must name the role and the name as the desk will store them.
			grant.Role, grant.Name = desk.Canonical(grant.Role), desk.Canonical(grant.Name)
			m, err := ops.PreviewGrant.Call(ctx, w, grant)
			if err != nil {
				return m, err
			}
			err = confirm(ctx, "Grant that?", func(p *view.Printer) {
				if grant.Role == record.Lead {
					p.Line("%s becomes a lead: it can waive the review of any change but its own.", m.Caller)
				} else if grant.Role != "" {
					p.Line("%s gets the role %s.", m.Caller, grant.Role)
				}
				if grant.Name != "" {
					p.Line("%s becomes the one seat that seat:%s means.", m.Caller, grant.Name)
				}
			})
			if err != nil {
				return m, err
			}
			grant.Seat = m.ID
			return ops.Grant.Call(ctx, w, grant)
		}),
	}
	cmd.Flags().StringVar(&grant.Role, "role", "", "the `ROLE` to give, such as lead")
	cmd.Flags().StringVar(&grant.Name, "name", "", "the `NAME` to give; another seat that has it loses it")
	return cmd
}

// seats runs a change to the roster, moves waiting reviews on, and prints the seat.
func (a *app) seats(change func(context.Context, *workspace.Workspace, []string) (record.Member, error)) runFunc {
	return a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
		rules, err := w.Rules(ctx)
		if err != nil {
			return err
		}
		m, err := change(ctx, w, args)
		if err != nil {
			return err
		}
		if err := w.RerouteReviews(ctx); err != nil {
			a.talk.Error(fmt.Errorf("waiting reviews were not moved on: %w", err))
		}
		seats, err := ops.Seats.Call(ctx, w, ops.None{})
		if err != nil {
			return err
		}
		shown := report.SeatOf(m)
		if i := slices.IndexFunc(seats, func(s report.Seat) bool { return s.ID == m.ID }); i >= 0 {
			shown = seats[i]
		}
		return a.print(shown, func() {
			if m.Left {
				a.out.Line("%s left its seat, %s", m.Caller, m.ID)
				return
			}
			a.out.Seats([]report.Seat{shown})
			holds := slices.ContainsFunc(rules.Review.By, m.Holds)
			switch {
			case holds && shown.You:
				a.out.Line("next: seconder inbox --wait (or the MCP tool review_inbox), and again after each verdict")
			case !holds && !slices.Contains(m.Roles, record.Lead):
				a.out.Line("note: review.by is [%s], so no review comes to this seat; see seconder policy set --help",
					strings.Join(rules.Review.By, ", "))
			}
		})
	})
}

// howToSubmit is for whoever sets a reviewer: agents that are running have read no new instructions.
func howToSubmit(root string, by []string) (notes []string) {
	for _, entry := range by {
		if role, ok := strings.CutPrefix(entry, "role:"); ok {
			notes = append(notes, "In the agent that reviews, run: seconder seat join --role "+role+" && seconder inbox --wait")
		} else if name, ok := strings.CutPrefix(entry, "seat:"); ok {
			notes = append(notes, "In the agent that reviews, run: seconder seat join; then, as a person: "+
				"seconder seat grant SEAT --name "+name)
		}
	}
	return append(notes, "An agent that is already running submits with: seconder -C "+shell.Quote(root)+" review. "+
		"The MCP tool submit_for_review does the same, in sessions begun after seconder init --agent NAME.")
}

func (a *app) verdictCommand() *cobra.Command {
	var v desk.Verdict
	var file string
	cmd := &cobra.Command{
		Use: "verdict CANDIDATE --patch-id ID --reply FILE", Short: "Answer a change that seconder inbox gave you", Args: takes(1, 1),
		Long: "The reply is one of:\n" +
			"  text that opens with approve, changes, bandage or unsure, and has a line \"Risk: low|med|high, why\".\n" +
			"    For changes, give each fault a paragraph that quotes the code in backticks.\n" +
			"  the JSON object that seconder show CANDIDATE --brief describes.\n" +
			"  a JSON list of findings, with --risk. An empty list approves.",
		Example: "  printf 'approve\\nRisk: low, one pure function\\n' | seconder verdict c3f9a1b07 --patch-id ID --reply -",
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			v.Candidate = args[0]
			if v.PatchID == "" || file == "" {
				return errors.New("a verdict needs --patch-id ID, from seconder inbox, and --reply FILE; see seconder verdict --help")
			}
			reply, err := a.readFile(file)
			if err != nil {
				return fmt.Errorf("read the reply: %w; write it to a file, or pipe it to --reply -", err)
			}
			v.Reply = reply
			recorded, err := w.Verdict(ctx, v)
			if err != nil {
				return err
			}
			return a.print(recorded, func() { a.out.Recorded(recorded) })
		}),
	}
	cmd.Flags().StringVar(&v.PatchID, "patch-id", "", "the `ID` of the patch that you read")
	cmd.Flags().StringVar(&file, "reply", "", "the `FILE` with your reply, or - for stdin")
	cmd.Flags().StringVar(&v.Risk, "risk", "", "low, med or high, for a reply with no `RISK` of its own")
	return cmd
}
