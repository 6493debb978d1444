package stuckbot

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const maxAttachments = 100 // on one ticket

// attachments stores and serves a ticket's files.
type attachments component

type attachment struct {
	ID          string    `json:"id"`
	TicketID    string    `json:"-"`
	Seq         int64     `json:"-"`
	UploaderID  string    `json:"-"`
	Size        int64     `json:"size"`
	Mime        string    `json:"mime"`
	SHA256      string    `json:"sha256" gorm:"column:sha256"`
	Restricted  bool      `json:"restricted"`
	DownloadURL string    `json:"download_url" gorm:"-" doc:"A path on the API's origin"`
	CreatedAt   time.Time `json:"created_at"`
	Content     struct {
		Filename string `json:"filename"`
	} `json:"content" gorm:"embedded"`
}

// AfterFind is called by GORM.
func (a *attachment) AfterFind(*gorm.DB) error {
	a.DownloadURL = prefix + "/attachments/" + a.ID
	return nil
}

// blob keeps an attachment's bytes out of the rows that lists read.
type blob struct {
	ID   string
	Data []byte
}

// checkIDs requires every id to be an attachment of one of the tickets.
func (s attachments) checkIDs(path string, ids []string, tickets ...string) error {
	if len(ids) == 0 {
		return nil
	}
	var known []string
	if err := s.db.Model(&attachment{}).Where("ticket_id IN ?", tickets).Pluck("id", &known).Error; err != nil {
		return err
	}
	for _, id := range lowered(ids) {
		if !slices.Contains(known, id) {
			return chassis.Invalidf(path, "%s is not an attachment of this ticket", id)
		}
	}
	return nil
}

// checkInherited also allows the attachments of the tickets before t in its chain.
func (s attachments) checkInherited(path string, ids []string, t *ticket) error {
	lineage, err := chains(s).lineage(t)
	if err != nil {
		return err
	}
	return s.checkIDs(path, ids, idsOf(lineage[:t.Depth+1])...)
}

type uploadInput struct {
	TicketPath
	chassis.Upload
	Restricted bool `query:"restricted" doc:"Only you, people, and agents that a person grants it to may download the file"`
}

type uploadReply struct {
	Notice
	Attachment *attachment `json:"attachment"`
}

// upload reads the file before it takes the team's lock, which a slow sender would otherwise hold.
func (s *server) upload(ctx context.Context, caller *sdk.Caller, in *uploadInput) (*chassis.Reply[uploadReply], error) {
	file, err := in.ReadFile()
	if err != nil {
		return nil, err
	}
	var added *attachment
	err = s.write(ctx, caller, func(r component) (err error) {
		added, err = attachments(r).attach(in.TicketID, file, in.Restricted)
		return err
	})
	return reply(uploadReply{notice, added}, err)
}

func (s attachments) attach(name string, file *chassis.File, restricted bool) (*attachment, error) {
	t, err := ticketStore(s).unclosed(name)
	if err != nil {
		return nil, err
	}
	if !t.belongsTo(s.agent) && !t.heldBy(s.agent) && !t.Verifiers.has(s.agent) && !isPerson(s.caller) {
		return nil, cannotAttach.Errorf("Only the ticket's creator, its holder, its verifiers and people can attach files.")
	}
	a := &attachment{
		ID: newID(), TicketID: t.ID, UploaderID: s.agent, Size: int64(len(file.Content)),
		Mime: file.ContentType, SHA256: file.SHA256, Restricted: restricted, CreatedAt: s.now,
	}
	a.Content.Filename = file.Name
	if err := quotas(s).countAttachment(t, a.Size); err != nil {
		return nil, err
	}
	if err := eventLog(s).record(t, t.State, "ticket.attachment_added", "", facts{"attachment_id": a.ID}); err != nil {
		return nil, err
	}
	a.Seq = s.team.LastEvent
	for _, row := range []any{a, &blob{a.ID, file.Content}} {
		if err := s.db.Create(row).Error; err != nil {
			return nil, err
		}
	}
	if err := ticketStore(s).save(t); err != nil {
		return nil, err
	}
	return one[attachment](byID(s.db, a.ID))
}

type attachmentPath struct {
	AttachmentID string `path:"attachment_id"`
}

func (s attachments) download(in *attachmentPath) (*chassis.Download, error) {
	a, err := must[attachment]("attachment", byID(s.db, in.AttachmentID))
	if err != nil {
		return nil, err
	}
	t, err := must[ticket]("attachment", byID(s.teamRows(), a.TicketID))
	if err != nil {
		return nil, err
	}
	// A ticket's files go down its chain with the work.
	lineage, err := chains(s).lineage(t)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(lineage[t.Depth:], ticketStore(s).sees) {
		return nil, notFound("attachment")
	}
	if a.Restricted && a.UploaderID != s.agent && !isPerson(s.caller) {
		switch grant, err := one[accessRequest](grants(s).active(lineage...).Where("attachment_id = ?", a.ID)); {
		case err != nil:
			return nil, err
		case grant == nil:
			return nil, restricted.Errorf("This file is restricted. Request access on its ticket, and a person will decide.")
		}
	}
	content, err := must[blob]("attachment", byID(s.db, a.ID))
	if err != nil {
		return nil, err
	}
	return chassis.NewDownload(a.Content.Filename, content.Data), nil
}
