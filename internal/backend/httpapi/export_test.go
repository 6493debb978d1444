package httpapi

import (
	"crypto/x509"
	"time"
)

// Trust has the client accept a test server's certificate.
func (c *Client) Trust(certificate *x509.Certificate) {
	c.pool.settings.RootCAs = x509.NewCertPool()
	c.pool.settings.RootCAs.AddCert(certificate)
}

// SetRest changes how long a team's own connection lies idle between requests.
func (c *Client) SetRest(rest time.Duration) { c.pool.rest = rest }
