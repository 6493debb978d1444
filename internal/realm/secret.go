package realm

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"regexp"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// A secret is "<prefix>_<environment>_<random><checksum>".
const (
	randomBytes    = 25 // 200 bits
	randomLength   = randomBytes * 8 / 5
	checksumLength = 8
)

var alphabet = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// Hash is all that is kept of a secret.
type Hash [sha256.Size]byte

// HashOf returns a secret's hash.
func HashOf(secret []byte) Hash { return sha256.Sum256(secret) }

// secretRow is one secret of a credential. Rotation leaves several for a while.
type secretRow struct {
	Hash         []byte `gorm:"primaryKey"`
	CredentialID string
	ExpiresAt    *time.Time
}

func (secretRow) TableName() string { return "secrets" }

// ParseSecret returns what a secret says of itself. It proves nothing.
func ParseSecret(secret string) (prefix, environment string, ok bool) {
	prefix, rest, _ := strings.Cut(secret, "_")
	environment, body, _ := strings.Cut(rest, "_")
	return prefix, environment, prefix != "" && environment != "" && body != ""
}

// NewSecret returns a random secret of this realm.
func (r Realm) NewSecret(prefix string) string {
	random := make([]byte, randomBytes)
	_, _ = rand.Read(random) // documented never to fail
	secret := prefix + "_" + r.Environment + "_" + alphabet.EncodeToString(random)
	return secret + r.checksum(secret)
}

// Genuine reports whether this database could have issued the secret. The
// checksum is keyed, so a flood of invented secrets never reaches the database.
func (s *Store) Genuine(secret string) bool {
	end := len(secret) - checksumLength
	return end > randomLength && hmac.Equal([]byte(secret[end:]), []byte(s.checksum(secret[:end])))
}

func (s *Store) checksum(text string) string {
	mac := hmac.New(sha256.New, s.checksumKey)
	mac.Write([]byte(text))
	return alphabet.EncodeToString(mac.Sum(nil))[:checksumLength]
}

// hint is enough of a secret for a person to tell it from their others.
func hint(secret string) string {
	return secret[:len(secret)-randomLength-checksumLength+4] + "…"
}

var secretShape = regexp.MustCompile(`^[a-z][a-z0-9]*_[a-z][a-z0-9-]*_[a-z2-7]{40,}`)

// LooksIssued reports whether a secret has the form of Gatehouse's own, from
// any installation, even with its end mistyped.
func LooksIssued(secret string) bool { return secretShape.MatchString(secret) }

// Digest is a secret's hash, as a column holds it.
func Digest(secret string) []byte {
	hash := HashOf([]byte(secret))
	return hash[:]
}

// KeepLatest deletes the rows that match, but for the count live ones that expire last.
func (c *Tx) KeepLatest(table string, count int, match map[string]any) error {
	latest := c.Table(table).Select("hash").Where(match).Where("expires_at > ?", store.Now()).Order("expires_at DESC").Limit(count)
	return c.Table(table).Where(match).Where("hash NOT IN (?)", latest).Delete(nil).Error
}
