// Command seconder holds a change until a reviewer who did not write it approves exactly that change.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"seconder/internal/ui/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
