package backend

import "crypto/x509"

// Trust has the client accept a test server's certificate.
func (c *Client) Trust(certificate *x509.Certificate) {
	c.pool.settings.RootCAs = x509.NewCertPool()
	c.pool.settings.RootCAs.AddCert(certificate)
}
