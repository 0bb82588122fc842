package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// maxClients is how many API requests may be under way, each with its body and answer in memory.
const maxClients = 64

// guardLoopback keeps other sites' pages from a loopback listener. Such a page can point its own name
// at 127.0.0.1 (DNS rebinding), but the browser then sends that name as the host.
func guardLoopback(next http.Handler, address string, bound net.IP) http.Handler {
	if !bound.IsLoopback() {
		return next
	}
	own := hostname(address)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostname(r.Host)
		if _, err := netip.ParseAddr(host); err != nil && host != own && !strings.HasSuffix("."+host, ".localhost") {
			writeError(w, refuse(http.StatusForbidden,
				"the host %.100q is not served on loopback: use localhost, or give --http an address that others may reach", host))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func hostname(address string) string {
	return strings.ToLower((&url.URL{Host: address}).Hostname())
}

func limitClients(next http.Handler) http.Handler {
	places := make(chan struct{}, maxClients)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			writeError(w, refuse(http.StatusServiceUnavailable, "%d requests are already under way: try again", maxClients))
		}
	})
}
