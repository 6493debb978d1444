package fingerprint_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/fingerprint"
)

// Fingerprints are stored for a day, so a retry across an upgrade must get the one that 0.1.0 gave.
func TestFingerprintsAreThoseThatAreStored(t *testing.T) {
	assert.Equal(t, "5310a58788781ab25d5ad7c3f85035824b4eb7bdfa394e0ac2186271472b5492", fingerprint.Of("a", "bc"))

	const form = "--x\r\nContent-Disposition: form-data; name=file; filename=a.txt\r\nContent-Type: text/plain\r\n\r\nbytes\r\n--x--\r\n"
	body, sum := fingerprint.Stream(strings.NewReader(form), "multipart/form-data; boundary=x")
	passed, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Equal(t, form, string(passed))
	assert.Equal(t, "ca9353fe5d9b4d35013d49afa29f18f62ef585a9116b07534ee981c13fdaa820", sum())
}
