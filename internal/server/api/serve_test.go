package api_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"seconder/internal/clone/client"
	"seconder/internal/desk/ops"
	"seconder/internal/server/api"
)

func TestTheOpenAPIDocumentIsWhole(t *testing.T) {
	s := plainSite(t)
	_, answer := s.request(http.MethodGet, "/openapi.json", nil)
	var document struct {
		Paths map[string]struct {
			Post struct {
				OperationID string
				Security    []json.RawMessage
			}
		}
		Components struct{ Schemas map[string]json.RawMessage }
	}
	check(json.Unmarshal([]byte(answer), &document))
	for _, route := range s.server.Routes() {
		if op := document.Paths[route.Path("{project}")].Post; op.OperationID != route.Name || len(op.Security) == 0 {
			t.Errorf("%s is described as %+v", route.Name, op)
		}
	}
	if len(document.Paths) != len(s.server.Routes()) {
		t.Errorf("%d paths for %d routes", len(document.Paths), len(s.server.Routes()))
	}
	references := regexp.MustCompile(`"\$ref":"([^"]*)"`).FindAllStringSubmatch(answer, -1)
	if len(references) < len(document.Paths) {
		t.Errorf("only %d references", len(references))
	}
	legal := regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)
	for _, reference := range references {
		if name := strings.TrimPrefix(reference[1], "#/components/schemas/"); document.Components.Schemas[name] == nil || !legal.MatchString(name) {
			t.Errorf("%s does not resolve", reference[1])
		}
	}
}

func TestHealthReadinessAndMetrics(t *testing.T) {
	for name, end := range map[string]func(*site){"shutdown": func(s *site) { s.drain() }, "no database": func(s *site) { check(s.backend.Close()) }} {
		t.Run(name, func(t *testing.T) {
			s := plainSite(t)
			want := func(path string, status int, says string) {
				t.Helper()
				if got, answer := s.request(http.MethodGet, path, nil); got != status || !strings.Contains(answer, says) {
					t.Errorf("%s: want %d with %q, got %d %.300s", path, status, says, got, answer)
				}
			}
			author := s.client("first", "author")
			call(t, author, ops.Paused, ops.None{}, nil)
			want("/readyz", http.StatusOK, "ok")
			want("/metrics", http.StatusOK, `seconder_requests_total{route="paused",status="200"}`)
			want("/metrics", http.StatusOK, `seconder_request_seconds_bucket{route="paused",le=`)
			end(s)
			want("/readyz", http.StatusServiceUnavailable, "not ready")
			want("/healthz", http.StatusOK, "ok")
			if name == "no database" {
				refused(t, author, ops.Paused, ops.None{}, nil, http.StatusServiceUnavailable, "nothing is admitted")
			}
		})
	}
}

func TestTLS(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))})
	door := api.Door{Address: "127.0.0.1:0", Cert: filepath.Join(t.TempDir(), "cert.pem")}
	check(os.WriteFile(door.Cert, certificate, 0o600))
	if _, _, err := door.Listen(); err == nil || !strings.Contains(err.Error(), "--tls-key") {
		t.Errorf("a certificate with no key: %v", err)
	}
	door.Key = door.Cert + ".key"
	check(os.WriteFile(door.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}), 0o600))
	s := newSite(t, 1e6, door)
	author := s.client("first", "author")

	if _, err := client.Call(t.Context(), author, ops.WhoAmI, ops.None{}, nil); !errors.Is(err, client.ErrUnreachable) || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("a certificate that nobody vouches for: %v", err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	req := must(http.NewRequest(http.MethodPost, s.url+ops.WhoAmI.Path(""), strings.NewReader("{}")))
	req.Header.Set("Authorization", "Bearer "+author.Secret)
	res := must((&http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}).Do(req))
	if res.Body.Close(); res.StatusCode != http.StatusOK || res.TLS == nil {
		t.Errorf("over TLS: %s", res.Status)
	}
	author.URL = strings.Replace(s.url, "https", "http", 1)
	if _, err := client.Call(t.Context(), author, ops.WhoAmI, ops.None{}, nil); !errors.Is(err, client.ErrUnreachable) {
		t.Errorf("plain HTTP to a TLS port: %v", err)
	}
}

func TestBeyondLoopbackTakesTLS(t *testing.T) {
	// The port is taken, so that a door which tried to open first would fail for that reason.
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	for _, host := range []string{"", "0.0.0.0", "[::]"} {
		_, _, err := api.Door{Address: fmt.Sprint(host, ":", taken.Addr().(*net.TCPAddr).Port)}.Listen()
		if err == nil || !strings.Contains(err.Error(), "unencrypted") {
			t.Errorf("%q: %v", host, err)
		}
	}
}
