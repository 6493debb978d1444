//go:build integration

package stuckbot

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func TestEscalationsReachAServerThatWasDown(t *testing.T) {
	smtp, web := testbed.FreeAddress(), testbed.FreeAddress()
	withMail := func(deps *service.Deps) { deps.Mail = "smtp://" + smtp + "?from=stuckbot@example.com" }
	w := newWorld(t, withMail).newTeam("contact=oncall@example.com")
	chassistest.Start(t, serviceAt(w.now), withMail, func(deps *service.Deps) { deps.DB = w.server.DB })
	outboxHolds := func(want int64, where string, args ...any) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			var count int64
			require.NoError(c, w.server.DB.Table("outbox").Where(where, args...).Count(&count).Error)
			require.Equal(c, want, count)
		}, 30*time.Second, 20*time.Millisecond)
	}

	w.ticketIn(lifecycle.NeedsHuman)
	outboxHolds(1, "attempts = 1 AND due_at = ?", w.now().Add(time.Second))
	testbed.Start(t, smtp, "mailpit", "--listen", web, "--smtp", smtp, "--disable-version-check", "--smtp-disable-rdns",
		"--database", t.TempDir()+"/mail.db")
	w.ticketIn(lifecycle.NeedsHuman)
	w.advance(time.Second)
	outboxHolds(0, "attempts >= 0")

	reply, err := http.Get("http://" + web + "/api/v1/messages")
	require.NoError(t, err)
	defer reply.Body.Close()
	var inbox struct {
		Messages []struct {
			Subject string
			To      []struct{ Address string }
		}
	}
	require.NoError(t, json.NewDecoder(reply.Body).Decode(&inbox))
	var received []string
	for _, message := range inbox.Messages {
		received = append(received, message.To[0].Address+" "+message.Subject[:len("[StuckBot] SB-1")])
	}
	require.ElementsMatch(t, []string{"oncall@example.com [StuckBot] SB-1", "oncall@example.com [StuckBot] SB-2"}, received)
}
