package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	documentTimeout  = 5 * time.Second
	documentLifetime = 10 * time.Minute
	maxDocuments     = 1000
)

var (
	errNotPublic = errors.New("the address is not public")

	// special are the ranges of IANA's special-purpose registries that netip has no
	// method for, among them those that carry an IPv4 address inside an IPv6 one.
	special = prefixes("0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 " +
		"192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
		"2001::/23 2001:db8::/32 2002::/16 3fff::/20")
	globalIPv6 = netip.MustParsePrefix("2000::/3")

	// documentTransport uses no proxy, and checks each address as it dials it, so
	// a name that resolves differently the second time gains nothing.
	documentTransport http.RoundTripper = &http.Transport{
		DisableKeepAlives: true, MaxResponseHeaderBytes: maxBody,
		DialContext: (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
			if peer, err := netip.ParseAddrPort(address); err != nil || !public(peer.Addr()) {
				return errNotPublic
			}
			return nil
		}}).DialContext,
	}
)

func prefixes(list string) (parsed []netip.Prefix) {
	for prefix := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParsePrefix(prefix))
	}
	return parsed
}

// public reports whether an address is on the open internet.
func public(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || globalIPv6.Contains(address)) &&
		!slices.ContainsFunc(special, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// documents are the clients whose id is the URL of their own metadata.
type documents struct {
	http  *http.Client
	cache *otter.Cache[string, *client]
}

func newDocuments() *documents {
	return &documents{
		http: &http.Client{
			Transport: documentTransport, Timeout: documentTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		cache: otter.Must(&otter.Options[string, *client]{MaximumSize: maxDocuments}),
	}
}

// client returns the document at id. It asks mayFetch before it goes out for it.
func (d *documents) client(ctx context.Context, id string, mayFetch func() error) (*client, error) {
	if kept, ok := d.cache.GetIfPresent(id); ok && time.Since(kept.CreatedAt) < documentLifetime {
		return kept, nil
	}
	address := parseRedirect(id)
	if address == nil || len(address.Path) < 2 || strings.Contains(address.Path+"/", "/../") || strings.Contains(address.Path+"/", "/./") {
		return nil, refuse("invalid_client", "A client_id that is a URL needs a plain path, and no password or fragment.")
	}
	if err := mayFetch(); err != nil {
		return nil, err
	}
	body, err := d.fetch(ctx, id)
	if err != nil { // the cause would tell a stranger about the network
		return nil, refuse("invalid_client", "The app's metadata document could not be fetched. "+
			"It must be at a public https address, with no redirect and at most %d KiB.", maxBody>>10).Because(err)
	}
	c, err := parseClient(body)
	if err != nil {
		return nil, err
	} else if c.ID != id {
		return nil, refuse("invalid_client", "The app's metadata document names another client_id than its own address.")
	}
	c.CreatedAt = time.Now()
	d.cache.Set(id, c)
	return c, nil
}

func (d *documents) fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := d.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the client's document has the status %d", response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBody))
}
