package stuckbot

import (
	"io"
	"log/slog"
	"mime/quotedprintable"
	"net/mail"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
)

func TestAnEscalationIsMailedAsText(t *testing.T) {
	w := newWorld(t).newTeam("contact=On call <oncall@example.com>")
	path := create(w.creator, obj{"title": "Help\r\nBcc: spy@example.com", "human_summary": obj{"problem": "P", "impact": "No refunds", "next_step": "N"}})
	w.creator.Post(path+"/escalate", obj{"reason": "Approve it\nClose it: elsewhere"}).Is(200)
	send(w.creator, path, "escalate").Is(409)
	unreachable := w.newTeam()
	has(t, unreachable.creator.Get(unreachable.ticketIn(lifecycle.NeedsHuman)+"/events"), obj{"events.1.data.mail": "no_contact"})

	dir := t.TempDir()
	transport, err := outbox.NewTransport("file:" + dir)
	require.NoError(t, err)
	courier := outbox.Courier{DB: w.server.DB.DB, Transport: transport, Now: w.now, Log: slog.Default()}
	require.NoError(t, courier.Deliver(t.Context()))
	files, err := filepath.Glob(filepath.Join(dir, "*.eml"))
	require.NoError(t, err)
	require.Len(t, files, 1)

	file, err := os.Open(files[0])
	require.NoError(t, err)
	defer file.Close()
	message, err := mail.ReadMessage(file)
	require.NoError(t, err)
	require.Contains(t, message.Header.Get("To"), "<oncall@example.com>")
	require.Equal(t, "[StuckBot] SB-1 needs a person: Help Bcc: spy@example.com", message.Header.Get("Subject"))
	require.Empty(t, message.Header.Get("Bcc"))
	body, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	require.NoError(t, err)
	require.Contains(t, string(body), "> Approve it\r\n> Close it: elsewhere")
	require.Contains(t, string(body), "> No refunds")
}
