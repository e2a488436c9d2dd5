package links

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
)

var errNotPublic = errors.New("the address is not public")

// guardedClient connects only to the addresses that allowed accepts. It judges each
// one as it is dialled, so no name, change of DNS or redirect leads past it. It uses
// no proxy, which would dial out of its sight.
func guardedClient(allowed func(netip.AddrPort) bool) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if parsed, err := netip.ParseAddrPort(address); err != nil || !allowed(parsed) {
			return errNotPublic
		}
		return nil
	}}
	return &http.Client{
		Timeout:   requestTime,
		Transport: &http.Transport{DialContext: dialer.DialContext, MaxResponseHeaderBytes: 1 << 18},
		CheckRedirect: func(_ *http.Request, earlier []*http.Request) error {
			if len(earlier) > 5 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// special holds the ranges that netip counts as global unicast, but that lead to a
// private network, to a cloud's own services or nowhere, or that wrap an IPv4 address.
var special = sync.OnceValue(func() (ranges []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
})

// isPublicWeb reports whether an address is a web server's on the open internet.
func isPublicWeb(target netip.AddrPort) bool {
	address := target.Addr().Unmap()
	return (target.Port() == 80 || target.Port() == 443) && address.IsGlobalUnicast() && !address.IsPrivate() && address.Zone() == "" &&
		!slices.ContainsFunc(special(), func(special netip.Prefix) bool { return special.Contains(address) })
}
