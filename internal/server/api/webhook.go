package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
)

// Webhook lets a forge wake a project's drive. Nothing in a delivery is believed, or even read: the drive asks the forge.
func (s *Server) Webhook(project, secret string, wake func()) {
	const largest = 25 << 20
	s.HandleFunc("POST /v1/projects/"+project+"/webhook", func(w http.ResponseWriter, r *http.Request) {
		if !signedWith(secret, io.LimitReader(pace(w, r.Body), largest), r.Header.Get("X-Hub-Signature-256")) {
			http.Error(w, "the signature is wrong; give the webhook the secret that webhook_secret_env names", http.StatusUnauthorized)
			return
		}
		wake()
		w.WriteHeader(http.StatusAccepted)
	})
}

func signedWith(secret string, body io.Reader, signature string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	if _, err := io.Copy(mac, body); err != nil {
		return false
	}
	signed, _ := hex.DecodeString(strings.TrimPrefix(signature, "sha256=")) // The comparison refuses what is left of a broken one.
	return hmac.Equal(mac.Sum(nil), signed)
}
