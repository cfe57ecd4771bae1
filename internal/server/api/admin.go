package api

import (
	"context"

	"seconder/internal/desk/ops"
)

func (s *Server) adminRoutes() {
	serveGlobal(s, ops.WhoAmI, func(ctx context.Context, _ ops.None) (ops.Token, error) { return tokenOf(ctx), nil })
	serveGlobal(s, ops.AddProject, s.team.AddProject)
	serveGlobal(s, ops.Projects, func(ctx context.Context, _ ops.None) ([]ops.Project, error) { return s.team.Projects(ctx) })
	serveGlobal(s, ops.CreateToken, s.team.CreateToken)
	serveGlobal(s, ops.Tokens, func(ctx context.Context, _ ops.None) ([]ops.Token, error) { return s.team.Tokens(ctx) })
	serveGlobal(s, ops.RevokeToken, func(ctx context.Context, in ops.ID) (ops.Token, error) { return s.team.RevokeToken(ctx, in.ID) })
	handledBy(ops.Settings, func(c call, _ ops.None) (ops.Project, error) { return c.Settings(), nil }).Serve(s.api, s)
	handledBy(ops.SetSettings, func(c call, p ops.Project) (ops.Project, error) {
		p.Name = c.Settings().Name
		return s.team.SetProject(c, p)
	}).Serve(s.api, s)
}
