// Package mcp offers the gate to agents as tools of the Model Context Protocol. The tools parse, call
// and present, and have no rule of their own.
package mcp

import (
	"context"
	_ "embed"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

//go:embed instructions.md
var instructions string

// Serve answers one client until it closes in, or ctx ends. A review that was started goes on.
func Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	s := sdk.NewServer(&sdk.Implementation{Name: "seconder", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	s.AddReceivingMiddleware(declineDiscovery, endWith(ctx))
	addTools(s)
	err := s.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return fmt.Errorf("serve MCP: %w; a client must send one JSON-RPC message of at most %d MiB on each line",
			err, sdk.DefaultMaxLineLength>>20)
	}
	return nil
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// declineDiscovery sends clients on to initialize. Had the SDK answered, it would refuse the
// initialize of a client that tired of waiting for that answer.
func declineDiscovery(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if method == "server/discover" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "begin with initialize"}
		}
		return next(ctx, method, req)
	}
}

// endWith cancels the calls under way when the server is told to stop, which would otherwise wait for them.
func endWith(server context.Context) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(server, cancel)()
			return next(ctx, method, req)
		}
	}
}
