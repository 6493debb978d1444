package stuckbot

import (
	"io"
	"log/slog"
	"mime/quotedprintable"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/outbox"
)

func TestAnEscalationIsMailedAsText(t *testing.T) {
	w := newWorld(t).newTeam("contact=On call <oncall@example.com>")
	path := create(w.creator,
		obj{"title": "Help\r\nBcc: spy@example.com", "human_summary": obj{"problem": "P", "impact": "No refunds", "next_step": "N"}})
	w.creator.Post(path+"/escalate", obj{"reason": "Approve it\nClose it: elsewhere"}).Is(200)
	send(w.creator, path, "escalate").Is(409)

	dir := t.TempDir()
	require.NoError(t, w.sender(dir).Deliver(t.Context()))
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

// takeMail empties the outbox, and returns each recipient's subjects and bodies.
func (w *world) takeMail() map[string]string {
	var queued []struct{ Recipient, Subject, Body string }
	require.NoError(w.t, w.server.DB.Table("outbox").Find(&queued).Error)
	require.NoError(w.t, w.server.DB.Exec("DELETE FROM outbox").Error)
	inboxes := map[string]string{}
	for _, m := range queued {
		inboxes[strings.Trim(m.Recipient, "<>")] += m.Subject + "\n" + m.Body
	}
	return inboxes
}

func email(c *client) string { return c.Caller.Creator.Email }

func TestWithNoContactTheOwnersAndTheCallerAreMailed(t *testing.T) {
	service := newWorld(t)
	for _, contact := range []string{"", "not an address"} {
		w := service.newTeam("contact=" + contact)
		w.team.Owners = []string{"owner@example.com"}
		creator := w.agent()
		send(creator, create(creator, obj{"title": "Private"}), "escalate").Is(200)
		inboxes := w.takeMail()
		require.Len(t, inboxes, 2)
		require.Contains(t, inboxes[email(creator)], "SB-1 needs a person: Private")
		require.Contains(t, inboxes["owner@example.com"], "SB-1 needs a person: Private")
	}
}

func TestAnEscalationWithNobodyToMailSaysSo(t *testing.T) {
	w := newWorld(t)
	robot := w.as(chassistest.NewCaller(w.team, "service", agentScopes...))
	send(robot, create(robot), "escalate").Is(200)
	require.Empty(t, w.takeMail())
	has(t, robot.Get("/tickets/SB-1/events"), obj{"events.1.data.mail": "no_contact"})
}

func TestWhateverWaitsForAPersonIsMailed(t *testing.T) {
	const contact = "oncall@example.com"
	w := newWorld(t).newTeam("contact="+contact, "verification=verifier_then_human")
	path := w.start(create(w.creator))
	asked := w.solver.Post(path+"/access-requests", obj{"what": "Logs\nDecide: elsewhere"}).Is(201)
	request := text(asked, "access_request.id")
	inboxes := w.takeMail()
	require.Len(t, inboxes, 1)
	require.Contains(t, inboxes[contact], "> Logs\n> Decide: elsewhere")
	require.Contains(t, inboxes[contact], "/access-requests/"+request+"/decision")

	revise(w.solver, path, blocker(runTrue)).Is(200)
	w.submit(path, "blocker", ranTrue)
	require.Empty(t, w.takeMail())
	w.verify(approve)
	message := w.takeMail()[contact]
	require.Contains(t, message, "/human-verifications/"+w.humanJob()+"/decision")
	require.Contains(t, message, "original_criteria")

	quiet := w.newTeam("contact=none")
	quiet.ticketIn(lifecycle.NeedsHuman)
	require.Empty(t, w.takeMail())
}

func TestATeamsMailIsCappedWithRoomForEscalations(t *testing.T) {
	const contact = "oncall@example.com"
	w := newWorld(t).newTeam("contact="+contact, "hourly_mail_cap=4")
	sent := func() int { return strings.Count(w.takeMail()[contact], "[StuckBot]") }
	path := create(w.creator)
	for range 5 {
		send(w.solver, path, "access-requests").Is(201)
	}
	require.Equal(t, 2, sent())
	for range 3 {
		path = w.ticketIn(lifecycle.NeedsHuman)
	}
	require.Equal(t, 2, sent())
	has(t, w.creator.Get(path+"/events"), obj{"events.1.data.mail": "over_cap"})
	w.advance(time.Hour)
	w.ticketIn(lifecycle.NeedsHuman)
	require.Equal(t, 1, sent())
}

// sender returns a sender that delivers to a folder.
func (w *world) sender(dir string) *outbox.Sender {
	transport, err := outbox.NewTransport("file:" + dir)
	require.NoError(w.t, err)
	return &outbox.Sender{DB: w.server.DB.DB, Transport: transport, Now: w.now, Log: slog.New(slog.DiscardHandler)}
}

func TestMailThatCannotBeDeliveredIsGivenUp(t *testing.T) {
	w := newWorld(t).newTeam("contact=oncall@example.com")
	gone := filepath.Join(t.TempDir(), "gone")
	failing, unset := w.sender(gone), w.sender(gone)
	unset.Transport = nil
	require.NoError(t, os.Remove(gone))
	for _, sender := range []*outbox.Sender{failing, unset} {
		w.ticketIn(lifecycle.NeedsHuman)
		for day, want := range []int64{1, 1, 1, 1, 1, 0} {
			require.NoError(t, sender.Deliver(t.Context()))
			var queued int64
			require.NoError(t, w.server.DB.Table("outbox").Count(&queued).Error)
			require.Equal(t, want, queued, "day %d", day)
			w.advance(24 * time.Hour)
		}
	}
}

func TestNewMailGoesBeforeMailThatKeepsFailing(t *testing.T) {
	w := newWorld(t).newTeam("contact=oncall@example.com")
	dir := t.TempDir()
	sender := w.sender(dir)
	for range 100 {
		require.NoError(t, outbox.Queue(w.server.DB.DB, w.now(), "no address", "Subject", "Body"))
	}
	require.NoError(t, sender.Deliver(t.Context()))
	w.advance(time.Hour)
	w.ticketIn(lifecycle.NeedsHuman)
	require.NoError(t, sender.Deliver(t.Context()))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 1)
}
