//go:build unix

package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
)

const apiKey = "a-made-up-api-key-of-temporal"

// gateway stands before a server as a production one's does: it speaks TLS, and asks for an API key.
type gateway struct {
	*httptest.Server
	// settings lead a process through it.
	settings []string
	down     atomic.Bool
}

func newGateway(tb testing.TB, behind *server) *gateway {
	tb.Helper()
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	quiet := log.New(io.Discard, "", 0)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: behind.address()})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &protocols}, quiet
	g := &gateway{}
	g.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case g.down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("Authorization") != "Bearer "+apiKey:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	g.EnableHTTP2, g.Config.ErrorLog = true, quiet
	g.StartTLS()
	tb.Cleanup(func() {
		g.cut()
		g.Close()
	})
	authority := tb.TempDir() + "/authority.pem"
	must(tb, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.Certificate().Raw}), 0o600))
	g.settings = []string{"TEMPORAL_ADDRESS=" + g.Listener.Addr().String(), "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + authority, "TEMPORAL_API_KEY=" + apiKey}
	return g
}

// cut leaves those behind it running, and unheard.
func (g *gateway) cut() {
	g.down.Store(true)
	g.CloseClientConnections()
}
