package signin

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	googleHost = "accounts.google.com"
	// personalTenant holds all of Microsoft's personal accounts, whose addresses nobody administers.
	personalTenant = "9188040d-6c67-4c5b-b112-36a304b66dad"
)

var (
	entraHosts = []string{
		"login.microsoftonline.com", "login.microsoftonline.us", "login.partner.microsoftonline.cn", "sts.windows.net",
	}
	// manyTenants is an issuer of Microsoft Entra ID that stands for any tenant.
	manyTenants = regexp.MustCompile(`^(https?://[^/]+/)(?:common|organizations|consumers)(/v2\.0)$`)
)

// tenantIssuer returns the issuer of one tenant's tokens, if the configured one is shared by many.
func tenantIssuer(issuer, tenant string) (_ string, shared bool) {
	parts := manyTenants.FindStringSubmatch(issuer)
	if parts == nil {
		return issuer, false
	}
	return parts[1] + tenant + parts[2], true
}

// claims are what an ID token says of a person.
type claims struct {
	Issuer   string `json:"iss"`
	Subject  string `json:"sub"`
	Email    string `json:"email"`
	Verified *flag  `json:"email_verified"`
	// HostedDomain is Google's sign of an account that an organization administers.
	HostedDomain string `json:"hd"`
	// Entra ID says whether the owner of the address's domain has verified it, and
	// names the tenant and, for a guest, whoever else signed them in.
	DomainVerified *flag  `json:"xms_edov"`
	Tenant         string `json:"tid"`
	SignedInBy     string `json:"idp"`
}

// flag is true or false, which providers also write as text or a number.
type flag bool

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (f *flag) UnmarshalJSON(data []byte) error {
	value, _ := strconv.ParseBool(strings.Trim(string(data), `"`)) // anything else is false
	*f = flag(value)
	return nil
}

func (f *flag) set() bool { return f != nil && bool(*f) }

func hostOf(issuer string) string {
	parsed, _ := url.Parse(issuer) // the configuration has checked it
	return strings.ToLower(parsed.Hostname())
}

func (c claims) fromEntra(issuer string) bool {
	_, shared := tenantIssuer(issuer, "")
	return shared || c.DomainVerified != nil || slices.Contains(entraHosts, hostOf(issuer))
}

// incomplete reports whether the provider's user info may have what the token lacks.
func (c claims) incomplete(issuer string) bool {
	return !c.fromEntra(issuer) && (c.Email == "" || c.Verified == nil)
}

// doubt says why the provider does not vouch for the email, or is empty if it does.
func (c claims) doubt(issuer string) string {
	_, shared := tenantIssuer(issuer, "")
	// One tenant's own directory is as good as its word, for its own people.
	inDirectory := !shared && c.Tenant != "" && c.Tenant != personalTenant && (c.SignedInBy == "" || c.SignedInBy == c.Issuer)
	_, domain, _ := strings.Cut(strings.ToLower(c.Email), "@")
	switch entra := c.fromEntra(issuer); {
	case c.Email == "":
		return "did not give your email address."
	case entra && (c.DomainVerified.set() || c.DomainVerified == nil && inDirectory):
		return ""
	case entra:
		return "does not say that your email address belongs to your organization (the claim xms_edov). Tell whoever runs this site."
	case !c.Verified.set():
		return "has not verified your email address. Verify it there first."
	case hostOf(issuer) == googleHost && c.HostedDomain == "" && domain != "gmail.com" && domain != "googlemail.com":
		return "vouches only for Gmail addresses and for those of Google Workspace accounts. Sign in with your organization's account."
	}
	return ""
}
