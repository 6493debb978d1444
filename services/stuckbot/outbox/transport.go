package outbox

import (
	"bytes"
	"context"
	"errors"
	netmail "net/mail"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"
)

// Transport is where mail goes: an SMTP server or a folder.
type Transport struct {
	from *netmail.Address
	send func(ctx context.Context, id string, msg *mail.Msg) error
}

// errAddress never repeats the address, which may hold a password.
var errAddress = errors.New(`mail goes to "smtp://[USER:PASSWORD@]HOST:PORT?from=ADDRESS", the same with smtps://, or "file:DIR"`)

// NewTransport reads "smtp://[USER:PASSWORD@]HOST:PORT?from=ADDRESS", the same
// with smtps://, or "file:DIR". A password is only ever sent over TLS.
func NewTransport(address string) (*Transport, error) {
	if dir, ok := strings.CutPrefix(address, "file:"); ok && dir != "" {
		return folder(dir), os.MkdirAll(dir, 0o700)
	}
	server, err := url.Parse(address)
	if err != nil || server.Scheme != "smtp" && server.Scheme != "smtps" {
		return nil, errAddress
	}
	port, portErr := strconv.Atoi(server.Port())
	from, fromErr := netmail.ParseAddress(server.Query().Get("from"))
	if portErr != nil || fromErr != nil {
		return nil, errAddress
	}
	options := []mail.Option{mail.WithPort(port), mail.WithTLSPolicy(mail.TLSOpportunistic)}
	if server.Scheme == "smtps" {
		options = append(options, mail.WithSSL())
	}
	if password, ok := server.User.Password(); ok {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory), mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover),
			mail.WithUsername(server.User.Username()), mail.WithPassword(password))
	}
	client, err := mail.NewClient(server.Hostname(), options...)
	if err != nil {
		return nil, errors.Join(errAddress, err)
	}
	return &Transport{from, func(ctx context.Context, _ string, msg *mail.Msg) error {
		return client.DialAndSendWithContext(ctx, msg)
	}}, nil
}

func folder(dir string) *Transport {
	from := &netmail.Address{Name: "StuckBot", Address: "stuckbot@localhost"}
	return &Transport{from, func(_ context.Context, id string, msg *mail.Msg) error {
		var text bytes.Buffer
		if _, err := msg.WriteTo(&text); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, id+".eml"), text.Bytes(), 0o600)
	}}
}

func (t *Transport) deliver(ctx context.Context, m message) error {
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	msg.FromMailAddress(t.from)
	if err := msg.To(m.Recipient); err != nil {
		return err
	}
	// A repeat has the same id, so that mail programs show it once.
	msg.SetMessageIDWithValue(m.ID + t.from.Address[strings.LastIndex(t.from.Address, "@"):])
	msg.SetDateWithValue(m.CreatedAt)
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.Subject(strings.Join(strings.Fields(m.Subject), " "))
	msg.SetBodyString(mail.TypeTextPlain, m.Body)
	return t.send(ctx, m.ID, msg)
}
