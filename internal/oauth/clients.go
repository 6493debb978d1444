package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofiber/fiber/v2"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

const (
	maxRedirects = 10
	// maxUnapproved bounds a site's clients that nobody has approved, which
	// strangers can add. When it is reached, the oldest make room.
	maxUnapproved = 10_000
	// clientLifetime is how long a client with no live connection is remembered.
	clientLifetime = 90 * 24 * time.Hour
)

var grantTypes = []string{"authorization_code", "refresh_token"}

// client is a program that asks for access. Nothing vouches for its name.
type client struct {
	ID           string     `json:"client_id"`
	Name         string     `json:"client_name"`
	RedirectURIs []string   `gorm:"column:redirect_uris;serializer:json" json:"redirect_uris"`
	Environment  string     `json:"-"`
	Site         string     `json:"-"`
	CreatedAt    time.Time  `json:"-"`
	ApprovedAt   *time.Time `json:"-"`
}

func (client) TableName() string { return "oauth_clients" }

// parseClient reads a registration, or a metadata document.
func parseClient(metadata []byte) (*client, error) {
	var c client
	if err := json.Unmarshal(metadata, &c); err != nil {
		return nil, refuse("invalid_client_metadata", "Expected a JSON object with client_name as text and redirect_uris as a list.")
	}
	if len(c.RedirectURIs) == 0 || len(c.RedirectURIs) > maxRedirects {
		return nil, refuse("invalid_redirect_uri", "List 1 to %d redirect_uris.", maxRedirects)
	}
	if bad := slices.IndexFunc(c.RedirectURIs, func(uri string) bool { return parseRedirect(uri) == nil }); bad >= 0 {
		return nil, refuse("invalid_redirect_uri", "%.80q cannot receive a code: use https, "+
			"http on localhost, or an app's own scheme, with no fragment and at most %d characters.",
			c.RedirectURIs[bad], maxRedirectURI)
	}
	// The name becomes a credential's: one short line, with nothing that is
	// invisible or turns the text around.
	words := strings.FieldsFunc(c.Name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	c.Name = cmp.Or(strings.TrimSpace(fmt.Sprintf("%.48s", strings.Join(words, " "))), "Unnamed client")
	return &c, nil
}

// register is RFC 7591. Whatever is asked for, the client is a public one.
func (s *Server) register(r *web.Request) error {
	if err := r.Limit(s.newClients); err != nil {
		return err
	}
	body, err := r.ReadBody()
	if err != nil {
		return err
	}
	c, err := parseClient([]byte(body))
	if err != nil {
		return err
	}
	if err := s.makeRoom(r); err != nil {
		return err
	}
	c.ID, c.Environment, c.Site = strings.ToLower(rand.Text()), s.site.Environment, s.site.Host
	if err := s.site.DB.WithContext(r.Ctx).Create(c).Error; err != nil {
		return err
	}
	return r.Fiber.Status(fiber.StatusCreated).JSON(fiber.Map{
		"client_id": c.ID, "client_id_issued_at": c.CreatedAt.Unix(), "client_name": c.Name, "redirect_uris": c.RedirectURIs,
		"grant_types": grantTypes, "response_types": []string{"code"}, "token_endpoint_auth_method": "none",
	})
}

func (s *Server) clients(r *web.Request) *gorm.DB {
	return s.site.DB.WithContext(r.Ctx).Model(&client{}).Where("site = ?", s.site.Host)
}

// makeRoom purges old clients that have no live connection, and the oldest
// unapproved ones at the limit. To refuse instead would let strangers keep everyone out.
func (s *Server) makeRoom(r *web.Request) error {
	now, count := store.Now(), int64(0)
	if err := s.clients(r).Where("approved_at IS NULL").Count(&count).Error; err != nil {
		return err
	}
	oldest := s.clients(r).Select("id").Where("approved_at IS NULL").Order("created_at").Limit(max(int(count)+1-maxUnapproved, 0))
	purged := s.clients(r).Where("approved_at IS NULL AND (created_at < ? OR id IN (?))", now.Add(-clientLifetime), oldest).Delete(nil)
	return cmp.Or(purged.Error, s.clients(r).Where("approved_at < ?", now.Add(-clientLifetime)).
		Where(`NOT EXISTS (SELECT 1 FROM oauth_connections JOIN credentials ON credentials.id = credential_id
			WHERE client_id = oauth_clients.id AND revoked_at IS NULL AND expires_at > ?)`, now).Delete(nil).Error)
}

func isDocument(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

// client finds a registered client, or fetches the document that its id names.
func (s *Server) client(r *web.Request, id string) (*client, error) {
	if isDocument(id) && s.documents != nil {
		return s.documents.client(r.Ctx, id, func() error { return r.Limit(s.newClients) })
	}
	var found []*client
	if err := s.clients(r).Where("id = ? AND environment = ?", id, s.site.Environment).Find(&found).Error; err != nil {
		return nil, err
	} else if len(found) == 0 {
		return nil, refuse("invalid_client", "This app is not registered here. Remove the server from the app and add it again.")
	}
	return found[0], nil
}
