package web

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

// guard lets in only the person who was given the URL. Agents and the apps that they
// start share loopback, and any site that the browser has open can send requests to it.
type guard struct{ address, token string }

func (g guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		origin := r.Header.Get("Origin")
		switch {
		case !g.isOwn(r.Host): // a site whose name has been pointed at loopback
			http.Error(w, "This page answers only as "+g.address+".", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || r.Method != http.MethodGet):
			http.Error(w, "This request does not come from conductor's page.", http.StatusForbidden)
		case r.URL.Path != "/" && !g.hasToken(r): // the page itself holds no data
			http.Error(w, "Open the link that `conductor ui` printed. It has this page's token.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (g guard) isOwn(host string) bool {
	return host == g.address || host == strings.Replace(g.address, "127.0.0.1", "localhost", 1)
}

// hasToken reads a header, since a cookie would be sent to every other port as well.
func (g guard) hasToken(r *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) == 1
}
