package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"seconder/internal/desk/backup"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/archive"
)

// Export copies the project's export, which the caller must check.
func (c *Client) Export(ctx context.Context, to io.Writer) error {
	answer, err := c.Post(ctx, ops.Export, nil)
	if err != nil {
		return err
	}
	defer answer.Close()
	if _, err := io.Copy(to, answer); err != nil {
		return fmt.Errorf("the export from %s broke off: %w; try again, and if this goes on ask its admin to read its log", c.URL, err)
	}
	return nil
}

// Export copies the project's export, under the clone's token.
func (d *Desk) Export(ctx context.Context, to io.Writer) error {
	secret, err := d.secret()
	if err != nil {
		return err
	}
	return (&Client{URL: d.URL, Project: d.Project, Secret: secret}).Export(ctx, to)
}

// Import sends an export. It waits for as long as the server takes to store it.
func (c *Client) Import(ctx context.Context, file *archive.File, restore bool) (backup.Imported, error) {
	route := ops.Import
	if restore {
		route = ops.Restore
	}
	answer, err := c.Post(ctx, route, file.Bytes())
	if err != nil {
		return backup.Imported{}, err
	}
	defer answer.Close()
	var done ops.Response[backup.Imported]
	if err := json.NewDecoder(answer).Decode(&done); err != nil {
		return backup.Imported{}, fmt.Errorf("the answer from %s cannot be read: %w; import the file again, which adds nothing twice", c.URL, err)
	}
	return done.Output, nil
}
