package view

import (
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// Forgot prints what forgetting a candidate has left.
func (p *Printer) Forgot(f desk.Forgot) {
	p.Line("%s the code, prompts and replies of %s are erased, and its decisions stand", p.Paint(Strong, "forgotten:"), f.Candidate)
	if len(f.Sharers) > 0 {
		p.Line("")
		p.Line("Other candidates still have some of its lines. If one has what must go, forget it too:")
	}
	for _, s := range f.Sharers {
		has := Count(s.Lines, "line")
		if s.Commits {
			has = "its commits"
		}
		if s.Quoted {
			has += ", with what a finding quoted"
		}
		p.Line("  seconder forget %s  # has %s", s.Candidate, has)
	}
	p.Line("")
	p.Line("Not erased: your own git history, exports and backups, and what reviewers, forges and chats were sent.")
	if f.Postgres {
		p.Line("PostgreSQL's tables are written anew. Its write-ahead log keeps the old rows until it is recycled, and so do")
		p.Line("its archives, and a replica's log. Its statistics may keep a sample until an admin runs VACUUM FULL pg_statistic.")
	}
	p.Line("If it held a secret, revoke that.")
}

// forgotten says who erased a candidate, and prints nothing if nobody did.
func (p *Printer) forgotten(candidate string, f *record.Forgotten) {
	if f != nil {
		p.Line("%s %s erased the code, prompts and replies of %s at %s", p.Paint(Warning, "forgotten:"), f.By, candidate, Clock(f.At))
	}
}
