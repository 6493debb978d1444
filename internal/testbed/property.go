package testbed

import (
	"flag"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Check runs a property test this many times from a fixed seed, so that every
// run is the same. The flags -rapid.seed and -rapid.checks explore further.
func Check(t *testing.T, times int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(times), "rapid.nofailfile": "true"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			require.NoError(t, setting.Value.Set(value))
			defer func() { require.NoError(t, setting.Value.Set(setting.DefValue)) }()
		}
	}
	rapid.Check(t, property)
}
