// Package notify sends a message to a person, on Slack, Telegram, a webhook or a command.
// No error of its own holds a secret, and no text from a change mentions, links or commands.
package notify

import (
	"context"
	"fmt"
	"os"
	"time"

	"seconder/internal/sys/config"
)

// Timeout bounds one attempt to send.
const Timeout = 10 * time.Second

// Channel is one way to reach one person.
type Channel struct {
	Name string
	// Variables names the environment variables that the channel needs.
	Variables []string
	send      func(context.Context, Message) error
}

// Channels returns the channels on which a person is paged.
func Channels(p config.Person) (channels []Channel) {
	if p.Slack != nil {
		channels = append(channels, slack(*p.Slack))
	}
	if p.Telegram != nil {
		channels = append(channels, telegram(*p.Telegram))
	}
	if p.Webhook != nil {
		channels = append(channels, webhook(*p.Webhook))
	}
	if p.Command != nil {
		channels = append(channels, command(p.Command))
	}
	return channels
}

// Ready returns an error if this process lacks one of the channel's variables.
func (c Channel) Ready() error {
	for _, name := range c.Variables {
		if secret(name) == "" {
			return fmt.Errorf("%s is not set where seconder runs", name)
		}
	}
	return nil
}

// Send makes one attempt. After ErrSilent the message may have arrived.
func (c Channel) Send(ctx context.Context, m Message) error {
	if err := c.Ready(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return c.send(ctx, m.defused())
}

func secret(variable string) string { return config.CleanSecret(os.Getenv(variable)) }
