package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/wholefile"
)

// TLS is how to reach a backend that has a private CA, or asks for a client
// certificate. Each value is a PEM file.
type TLS struct {
	// CA replaces the system's roots.
	CA   string `yaml:"ca"`
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`

	ca, cert, key []byte
}

// load reads the files, so that a bad one is refused with the configuration.
func (t *TLS) load(anchor func(string) string) (err error) {
	t.CA, t.Cert, t.Key = anchor(t.CA), anchor(t.Cert), anchor(t.Key)
	for contents, path := range map[*[]byte]string{&t.ca: t.CA, &t.cert: t.Cert, &t.key: t.Key} {
		if strings.Contains(path, "-----BEGIN") {
			return errors.New("expected the path of a PEM file, not its contents")
		}
		if path != "" && err == nil {
			*contents, err = wholefile.Read(path)
		}
	}
	if err == nil {
		_, err = t.Client()
	}
	return err
}

// Client returns the settings for a connection.
func (t *TLS) Client() (*tls.Config, error) {
	client := &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if t.CA != "" {
		client.RootCAs = x509.NewCertPool()
		if !client.RootCAs.AppendCertsFromPEM(t.ca) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CA)
		}
	}
	if t.Cert != "" || t.Key != "" {
		pair, err := tls.X509KeyPair(t.cert, t.key)
		if err != nil {
			return nil, fmt.Errorf("cert and key must be a matching pair: %w", err)
		}
		client.Certificates = []tls.Certificate{pair}
	}
	return client, nil
}
