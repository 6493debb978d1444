package stuckbot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fingerprint"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const (
	answerLifetime = 24 * time.Hour
	maxRequest     = chassis.MaxFile + chassis.MaxBody // more than any operation takes
	formType       = "multipart/form-data"
)

var idempotencyKey = regexp.MustCompile(`^[\x21-\x7e]{1,255}$`)

// idempotencyStore keeps the first reply to each Idempotency-Key.
type idempotencyStore component

// answer is the first reply to a request with an Idempotency-Key.
type answer struct {
	TeamID         string
	AgentID        string
	IdempotencyKey string
	RequestHash    string
	RequestID      string
	Status         int
	Body           []byte
	ExpiresAt      time.Time
	// RunningBytes adds up the sizes of the team's answers, up to and with this one.
	RunningBytes int64
}

// recorder holds a reply back until its transaction has committed.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

// errNotStored undoes a request whose reply is worth trying again.
var errNotStored = errors.New("the reply is not stored")

// idempotent stores a keyed POST's reply in the transaction that makes its
// changes, so that no crash can part them. A retry that arrives meanwhile waits
// for the team's lock, and then finds the reply.
func (s *server) idempotent(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || len(r.Header.Values("Idempotency-Key")) == 0 {
			next.ServeHTTP(w, r)
			return
		}
		out := &recorder{header: http.Header{}, status: http.StatusOK}
		asked, err := readKeyedRequest(r)
		if err == nil {
			err = s.locked(r.Context(), asked.TeamID, func(ctx context.Context, tx *gorm.DB, team *team) error {
				run := func() { next.ServeHTTP(out, r.WithContext(ctx)) }
				return idempotencyStore(s.newRequest(tx, chassis.CallerFrom(ctx), team)).once(asked, out, run)
			})
		}
		if err != nil && !errors.Is(err, errNotStored) {
			chassis.WriteError(w, r, err)
			return
		}
		maps.Copy(w.Header(), out.header)
		w.WriteHeader(out.status)
		_, _ = out.WriteTo(w)
	})
}

// readKeyedRequest describes a request, and leaves its body in memory.
func readKeyedRequest(r *http.Request) (*answer, error) {
	key := r.Header.Get("Idempotency-Key")
	if !idempotencyKey.MatchString(key) {
		return nil, chassis.Invalidf("Idempotency-Key", "must be 1 to 255 printable ASCII characters, without spaces")
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequest))
	if err != nil {
		return nil, chassis.Invalidf("", "the body is cut short")
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	hash := sha256.New()
	contentType := r.Header.Get("Content-Type")
	if parts, isForm := fingerprint.Form(bytes.NewReader(body), contentType, hash); isForm {
		contentType, body = formType, parts
	}
	fmt.Fprintf(hash, "%q %q ", r.URL.RequestURI(), contentType)
	hash.Write(body)
	caller := chassis.CallerFrom(r.Context())
	return &answer{
		TeamID: caller.Team.ID, AgentID: caller.Credential.ID, IdempotencyKey: key,
		RequestHash: fmt.Sprintf("%x", hash.Sum(nil)), RequestID: chassis.RequestID(r.Context()),
	}, nil
}

func (s idempotencyStore) once(asked *answer, out *recorder, run func()) error {
	if err := s.teamRows().Where("expires_at <= ?", s.now).Delete(&answer{}).Error; err != nil {
		return err
	}
	first, err := one[answer](s.callerRows().Where("idempotency_key = ?", asked.IdempotencyKey))
	switch {
	case err != nil:
		return err
	case first != nil && first.RequestHash != asked.RequestHash:
		return keyReused.Errorf("This Idempotency-Key was used for a different request. Use a new key.")
	case first != nil:
		first.replay(out, asked.RequestID)
		return nil
	}
	run()
	if out.status == http.StatusTooManyRequests || out.status >= http.StatusInternalServerError {
		return errNotStored
	}
	asked.Status, asked.Body, asked.ExpiresAt = out.status, out.Bytes(), s.now.Add(answerLifetime)
	return s.keep(asked)
}

// keep drops the team's oldest answers if it must to make room. Those are
// the least likely to be asked for again, and a refusal would stop all keyed writes.
func (s idempotencyStore) keep(a *answer) error {
	room, err := settings(s).amount("replies_mb", defaultRepliesMB)
	if err != nil {
		return err
	}
	var before int64
	if err := s.teamRows().Model(&answer{}).Select("COALESCE(MAX(running_bytes), 0)").Scan(&before).Error; err != nil {
		return err
	}
	a.RunningBytes = before + int64(rowBytes+len(a.IdempotencyKey)+len(a.Body))
	if excess := float64(a.RunningBytes) - room*megabyte; excess > 0 {
		if err := s.teamRows().Where("running_bytes <= ?", int64(excess)).Delete(&answer{}).Error; err != nil {
			return err
		}
	}
	return s.db.Create(a).Error
}

func (a *answer) replay(out *recorder, requestID string) {
	out.status = a.Status
	out.header.Set("Content-Type", "application/json")
	out.header.Set("Idempotent-Replayed", "true")
	if a.Status >= http.StatusBadRequest { // an error's request id is always the reply's own
		const field = `"request_id":%q`
		a.Body = bytes.Replace(a.Body, fmt.Appendf(nil, field, a.RequestID), fmt.Appendf(nil, field, requestID), 1)
	}
	out.Write(a.Body)
}
