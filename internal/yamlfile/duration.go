package yamlfile

import (
	"errors"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Duration is a length of time as people write it: 500ms, 30s, 1h30m or 90d.
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := model.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil {
		return errors.New("expected a length of time, such as 500ms, 30s, 12h or 90d")
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(model.Duration(d).String()), nil }
