package outbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
)

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"file:", "http://u:hunter2@127.0.0.1:25?from=a@example.com", "smtp://u:hunter2@127.0.0.1?from=a@example.com",
		"smtp://u:hunter2@127.0.0.1:25", "smtp://u:hunter2%zz@127.0.0.1:25?from=a@example.com", "smtp://u:hunter2@:25?from=a@example.com",
	} {
		_, err := outbox.NewTransport(address)
		require.ErrorContains(t, err, "smtp://[USER:PASSWORD@]HOST:PORT", address)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, err := outbox.NewTransport("smtps://u:hunter2@127.0.0.1:465?from=a@example.com")
	require.NoError(t, err)
}
