package idempotency

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

const (
	// maxAnswer is the size of the largest body that is kept.
	maxAnswer = 1 << 20
	// Quota is how many bytes of answers a team keeps. Its oldest make room, and
	// keep only their status, so a write still never runs twice.
	Quota = 64 << 20
	// rowWeight is what an answer counts for besides its bytes.
	rowWeight = 1 << 10
	// Answers over smallAnswer are kept at up to largeRate bytes a second for a team, in
	// bursts of largeBurst, since everyone's writes wait for the same disk.
	smallAnswer, largeRate, largeBurst = 16 << 10, 256 << 10, 16 << 20
	// trimAfter is how far one process lets a team go past its quota.
	trimAfter = Quota / 16
)

// Answer is a write's first answer.
type Answer struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Body        []byte `json:"body"`
	// Upload is the hash of the file that was sent, which streams by too late
	// to be part of the fingerprint.
	Upload string `json:"upload,omitempty"`
}

// Stored is an answer as the database has it.
type Stored struct {
	row row
	key Key
}

// Read fetches what [Store.Begin] has found.
func (s *Store) Read(ctx context.Context, key Key) (*Stored, error) {
	stored := &Stored{key: key}
	err := s.use(ctx, key.TeamID, func(db *gorm.DB) error { return db.Where("id = ?", key.ID).Take(&stored.row).Error })
	if err != nil {
		return nil, fault.Unavailable(err)
	}
	return stored, nil
}

// Open decrypts the answer. Unless it was kept, it has no body.
func (s *Stored) Open() (answer Answer, kept bool, _ error) {
	if s.row.KeyID == "" {
		return Answer{Status: s.row.Status, Upload: s.row.Upload}, false, nil
	}
	encoded, err := s.key.Secrets.Open(s.key.ID, s.row.Box)
	if err == nil {
		err = json.Unmarshal(encoded, &answer)
	}
	return answer, true, err
}

// allowance is what this process knows of one team's stored answers.
type allowance struct {
	large *rate.Limiter
	// untrimmed is the bytes stored since the team was last held to its quota.
	untrimmed atomic.Int64
}

func (s *Store) allowance(team string) *allowance {
	found, _ := s.allowances.ComputeIfAbsent(team, func() (*allowance, bool) {
		fresh := &allowance{large: rate.NewLimiter(largeRate, largeBurst)}
		fresh.untrimmed.Store(trimAfter) // what others have stored is not known
		return fresh, false
	})
	return found
}

// keeps reports whether a body of this size is kept for the team.
func (s *Store) keeps(team string, size int) bool {
	return size <= smallAnswer || size <= maxAnswer && s.allowance(team).large.AllowN(time.Now(), size)
}

// trim holds a team to its quota, after it has stored an answer of this size.
func (s *Store) trim(team string, size int) {
	untrimmed := &s.allowance(team).untrimmed
	if stored := untrimmed.Add(int64(size + rowWeight)); stored < trimAfter || !untrimmed.CompareAndSwap(stored, 0) {
		return
	}
	err := s.use(context.Background(), team, func(db *gorm.DB) error {
		kept := db.Model(&row{}).Where("team_id = ? AND key_id <> ''", team).Session(&gorm.Session{})
		running := kept.Select("id, SUM(length(sealed) + ?) OVER (ORDER BY expires_at DESC) AS total", rowWeight)
		var over []string
		if err := db.Table("(?) AS kept", running).Where("total > ?", Quota).Pluck("id", &over).Error; err != nil {
			return err
		}
		for ids := range slices.Chunk(over, 500) {
			if err := db.Model(&row{}).Where("id IN ?", ids).Updates(map[string]any{"key_id": "", "sealed": nil}).Error; err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.log.Error("cannot hold a team to its quota of stored results", "error", err)
	}
}
