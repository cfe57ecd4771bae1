package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/ui/view"
)

func (a *app) disposeCommand() *cobra.Command {
	var ask desk.Disposal
	var quote string
	cmd := &cobra.Command{
		Use:   "dispose (FINDING | --quote TEXT) (--defect ID | --wrong REASON)",
		Short: "Set a finding aside, as a known defect or as wrong",
		Long: "After an agent's disposal, seconder review asks the reviewer again and shows it the reason.\n" +
			"If the reviewer raises the finding again, a person decides. A person's disposal is final.",
		Args: takes(0, 1),
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			ask.Finding = strings.ToLower(first(args))
			switch {
			case (ask.Finding == "") == (quote == ""):
				return errors.New("name the finding once: by its id from seconder show, or by what it quotes with --quote TEXT")
			case ask.Defect == "" && ask.Wrong == "":
				return errors.New(`say why the finding is set aside: --defect ID for a recorded defect, or --wrong "why"`)
			}
			var err error
			if quote != "" {
				ask.Finding, err = w.Quoted(ctx, quote)
				if err != nil {
					return err
				}
			}
			ask.Proposal, err = w.ChangeWith(ctx, ask.Finding)
			if err != nil {
				return err
			}
			finding, err := ops.PreviewDisposal.Call(ctx, w, ask)
			if err != nil {
				return err
			}
			if w.Caller.IsPerson() {
				const question = "Overrule it? With no blocking finding left, the rejection counts as an approval."
				if err := confirm(ctx, question, func(p *view.Printer) { p.Finding(finding) }); err != nil {
					return err
				}
			}
			d, err := ops.Dispose.Call(ctx, w, ask)
			if err != nil {
				return err
			}
			return a.recorded(ctx, w, ask.Proposal, d, "the disposal of "+ask.Finding)
		}),
	}
	cmd.Flags().StringVar(&ask.Defect, "defect", "",
		"the `ID` of the defect that records it, from seconder defect add or your tracker")
	cmd.Flags().StringVar(&quote, "quote", "", "name the finding by `TEXT` that it quotes")
	cmd.Flags().StringVar(&ask.Wrong, "wrong", "", "the `REASON` why the finding is mistaken")
	return cmd
}

// defectResult is a defect as the commands print it.
type defectResult struct {
	ID     string    `json:"id"`
	Title  string    `json:"title"`
	Detail string    `json:"detail"`
	Who    string    `json:"who"`
	At     time.Time `json:"at,omitzero"`
}

func resultOf(d *record.Defect) defectResult {
	if d.Seq == 0 && d.At.IsZero() {
		return defectResult{ID: d.ID, Title: d.Title, Who: "the tracker"}
	}
	return defectResult{ID: d.ID, Title: d.Title, Detail: d.Detail, Who: d.By.String(), At: d.At}
}

func (a *app) defectCommand() *cobra.Command {
	var detail string
	add := &cobra.Command{
		Use: "add TITLE", Short: "Record a defect, and print its id", Args: takes(1, 1),
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			d, err := ops.AddDefect.Call(ctx, w, ops.NewDefect{Title: args[0], Detail: detail})
			if err != nil {
				return err
			}
			return a.print(resultOf(d), func() { a.out.Line("%s", d.ID) })
		}),
	}
	add.Flags().StringVar(&detail, "detail", "", "more `TEXT` on the defect")
	list := &cobra.Command{
		Use: "list", Short: "List the defects, oldest first", Args: takes(0, 0),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			defects, err := ops.Defects.Call(ctx, w, ops.None{})
			if err != nil {
				return err
			}
			results := []defectResult{}
			for _, d := range defects {
				results = append(results, resultOf(d))
			}
			return a.print(struct {
				Defects []defectResult `json:"defects"`
			}{results}, func() {
				if len(defects) == 0 {
					a.talk.Line("No defect is recorded.")
				}
				for _, d := range defects {
					a.out.Line("%s  %s", d.ID, d.Title)
				}
			})
		}),
	}
	show := &cobra.Command{
		Use: "show ID", Short: "Show one defect", Args: takes(1, 1),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			d, err := ops.Defect.Call(ctx, w, ops.ID{ID: args[0]})
			if err != nil {
				return err
			}
			return a.print(resultOf(d), func() {
				a.out.Line("%s  %s", d.ID, d.Title)
				if d.Seq == 0 {
					return
				}
				a.out.Line("  recorded by %s at %s", d.By, view.Clock(d.At))
				a.out.Block("  | ", d.Detail)
			})
		}),
	}
	return parent("defect", "Keep the list of known defects that a finding can be disposed to", add, list, show)
}
