package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Door is where a server listens.
type Door struct {
	Address string
	// Cert and Key are PEM files. With neither, anything but loopback needs Plain.
	Cert, Key string
	Plain     bool
}

// Listen opens the door, and returns its URL.
func (d Door) Listen() (net.Listener, string, error) {
	var secured *tls.Config
	if d.Cert != "" || d.Key != "" {
		pair, err := tls.LoadX509KeyPair(d.Cert, d.Key)
		if err != nil {
			return nil, "", fmt.Errorf("cannot read the certificate: %w; give PEM files to both --tls-cert and --tls-key", err)
		}
		secured = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	address, err := net.ResolveTCPAddr("tcp", d.Address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; give --listen HOST:PORT", err)
	}
	if secured == nil && !d.Plain && !address.IP.IsLoopback() {
		return nil, "", errors.New("beyond loopback, tokens would cross the network unencrypted; " +
			"give --tls-cert and --tls-key, or --plain-http behind a proxy that does TLS")
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; give another --listen HOST:PORT", err)
	}
	if secured != nil {
		return tls.NewListener(listener, secured), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}

// Serve answers until the context ends, and then gives the requests under way the time of grace.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger, grace time.Duration) error {
	// A route that takes a body moves the read deadline on as the bytes arrive.
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    bodyGrace,
		WriteTimeout:   10 * time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(ending) != nil {
		return server.Close()
	}
	return nil
}
