// Package oauth owns the authorization server through which a person connects
// an MCP client: discovery, registration, consent and tokens. It has one grant,
// the authorization code with PKCE, and only public clients.
package oauth

import (
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/edge"
	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/limit"
	"github.com/gatehouse-mcp/gatehouse/internal/signin"
	"github.com/gatehouse-mcp/gatehouse/internal/web"
)

// The server's paths.
const (
	MetadataPath  = "/.well-known/oauth-authorization-server"
	RegisterPath  = config.OAuthPath + "/register"
	AuthorizePath = config.OAuthPath + "/authorize"
	TokenPath     = config.OAuthPath + "/token"
	RevokePath    = config.OAuthPath + "/revoke"
)

// Paths lists them.
var Paths = []string{MetadataPath, RegisterPath, AuthorizePath, TokenPath, RevokePath}

const (
	door = "oauth"
	// maxBody is the size of the largest client document.
	maxBody = 16 << 10
)

// Server is one site's authorization server.
type Server struct {
	site          *web.Site
	authenticator *signin.Authenticator
	// documents is nil when client ID metadata documents are off.
	documents *documents
	offline   bool
	// newClients limits registrations and the fetching of documents.
	newClients *limit.Addresses
}

// New returns a site's server. One that may be offline does not advertise
// metadata documents, since clients that see them never fall back to registering.
func New(site *web.Site, authenticator *signin.Authenticator, offline bool) *Server {
	s := &Server{
		site: site, authenticator: authenticator, offline: offline,
		newClients: limit.NewAddresses(limit.Rate{Count: 60, Per: time.Minute}, 0),
	}
	if on := site.OAuth.ClientDocuments; on == nil || *on {
		s.documents = newDocuments()
	}
	return s
}

// Handler returns the handler of one of the server's paths.
func (s *Server) Handler(path string) fiber.Handler {
	return map[string]fiber.Handler{
		MetadataPath:  s.api(fiber.MethodGet, s.metadata),
		RegisterPath:  s.api(fiber.MethodPost, s.register),
		AuthorizePath: s.site.Page(s.authorize),
		TokenPath:     s.api(fiber.MethodPost, s.token),
		RevokePath:    s.api(fiber.MethodPost, s.revoke),
	}[path]
}

// refuse returns an error with one of OAuth's codes.
func refuse(code, format string, args ...any) *fault.Error {
	refusal := fault.New(fault.InvalidRequest, format, args...)
	refusal.Name = code
	return refusal
}

// codeOf returns OAuth's code for a failure.
func codeOf(failure *fault.Error) string {
	switch {
	case failure.Name != "":
		return failure.Name
	case failure.Code == fault.InvalidToken:
		return "invalid_grant"
	case failure.RetryAfter > 0:
		return "temporarily_unavailable"
	}
	return "invalid_request"
}

// describe returns a failure's message in the characters that RFC 6749 allows there.
func describe(failure *fault.Error) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '"':
			return '\''
		case r < ' ' || r > '~' || r == '\\':
			return '?'
		}
		return r
	}, failure.Message)
}

// api serves JSON to clients. Pages of any origin may call it: it reads no cookie.
func (s *Server) api(method string, handle web.Handler) fiber.Handler {
	serve := s.site.Serve(func(r *web.Request) error {
		switch c := r.Fiber; c.Method() {
		case method:
			return handle(r)
		case fiber.MethodOptions:
			c.Set(fiber.HeaderAccessControlAllowMethods, method)
			c.Set(fiber.HeaderAccessControlAllowHeaders, "Authorization, *")
			return c.SendStatus(fiber.StatusNoContent)
		default:
			c.Set(fiber.HeaderAllow, method)
			return fault.New(fault.MethodNotAllowed, "Use %s here.", method)
		}
	}, func(r *web.Request, failure *fault.Error) error {
		if failure.Code == fault.InvalidToken {
			r.Fiber.Status(fiber.StatusBadRequest)
		}
		return r.Fiber.JSON(fiber.Map{"error": codeOf(failure), "error_description": describe(failure)})
	})
	return func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderAccessControlAllowOrigin, "*")
		return serve(c)
	}
}

// metadata is RFC 8414's.
func (s *Server) metadata(r *web.Request) error {
	issuer, none := s.site.AuthURL, []string{"none"}
	return r.Fiber.JSON(fiber.Map{
		"issuer":                 issuer,
		"authorization_endpoint": issuer + AuthorizePath,
		"token_endpoint":         issuer + TokenPath,
		"registration_endpoint":  issuer + RegisterPath,
		"revocation_endpoint":    issuer + RevokePath,

		"response_types_supported":                       []string{"code"},
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          grantTypes,
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          none,
		"revocation_endpoint_auth_methods_supported":     none,
		"authorization_response_iss_parameter_supported": true,
		"client_id_metadata_document_supported":          s.documents != nil && !s.offline,
	})
}

// ResourceMetadata returns the handler of an endpoint's RFC 9728 metadata.
func (s *Server) ResourceMetadata(e *gateway.Endpoint) fiber.Handler {
	return s.api(fiber.MethodGet, func(r *web.Request) error {
		return r.Fiber.JSON(fiber.Map{
			"resource":                 edge.OriginAsAsked(r.Fiber, e.Endpoint) + e.Path,
			"resource_name":            e.Plugin.Title,
			"authorization_servers":    []string{s.site.AuthURL},
			"scopes_supported":         append([]string{}, e.Plugin.OpenScopes()...),
			"bearer_methods_supported": []string{"header"},
		})
	})
}
