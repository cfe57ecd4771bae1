package api

import (
	"context"

	"seconder/internal/wire"
)

func (s *Server) adminRoutes() {
	serveGlobal(s, wire.WhoAmI, func(ctx context.Context, _ wire.None) (wire.Token, error) { return tokenOf(ctx), nil })
	serveGlobal(s, wire.AddProject, s.team.AddProject)
	serveGlobal(s, wire.Projects, func(ctx context.Context, _ wire.None) ([]wire.Project, error) { return s.team.Projects(ctx) })
	serveGlobal(s, wire.CreateToken, s.team.CreateToken)
	serveGlobal(s, wire.Tokens, func(ctx context.Context, _ wire.None) ([]wire.Token, error) { return s.team.Tokens(ctx) })
	serveGlobal(s, wire.RevokeToken, func(ctx context.Context, in wire.ID) (wire.Token, error) { return s.team.RevokeToken(ctx, in.ID) })
	serve(s, wire.Settings, ledger, func(c call, _ wire.None) (wire.Project, error) { return c.Settings(), nil })
	serve(s, wire.SetSettings, ledger, func(c call, p wire.Project) (wire.Project, error) {
		p.Name = c.Settings().Name
		return s.team.SetProject(c, p)
	})
}
