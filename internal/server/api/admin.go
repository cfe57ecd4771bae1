package api

import (
	"context"

	"seconder/internal/desk/ops"
)

func (s *Server) adminRoutes() {
	serveGlobal(s, ops.WhoAmI, func(ctx context.Context, _ ops.None) (ops.Token, error) { return tokenOf(ctx), nil })
	serveGlobal(s, ops.AddProject, s.backend.AddProject)
	serveGlobal(s, ops.Projects, func(ctx context.Context, _ ops.None) ([]ops.Project, error) { return s.backend.Projects(ctx) })
	serveGlobal(s, ops.CreateToken, s.backend.CreateToken)
	serveGlobal(s, ops.Tokens, func(ctx context.Context, _ ops.None) ([]ops.Token, error) { return s.backend.Tokens(ctx) })
	serveGlobal(s, ops.RevokeToken, func(ctx context.Context, in ops.ID) (ops.Token, error) { return s.backend.RevokeToken(ctx, in.ID) })
	handledBy(ops.Settings, func(c call, _ ops.None) (ops.Project, error) { return c.Settings(), nil }).Serve(s.api, s)
	handledBy(ops.SetSettings, func(c call, p ops.Project) (ops.Project, error) {
		p.Name = c.Settings().Name
		return s.backend.SetProject(c, p)
	}).Serve(s.api, s)
}
