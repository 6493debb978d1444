package steerd

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// FileInfo is what documents and attachments have in common.
type FileInfo struct {
	Title        string `json:"title" search:"name"`
	Filename     string `json:"filename" search:"short"`
	ContentType  string `json:"contentType"`
	Size         int    `json:"size" doc:"In bytes."`
	SHA256       string `json:"sha256"`
	DownloadPath string `json:"downloadPath" doc:"GET this path with the same key for the bytes."`
}

var documents = declare(resource[document, noFilter]{
	kind: kind{name: "document", plural: "documents", upload: true},
	prepare: func(_ *session, _, d *document) error {
		d.DownloadPath = Prefix + "/documents/" + d.ID + "/content"
		return nil
	},
	changed: dropContent[document],
})

type document struct {
	Record
	FileInfo `search:"text"`
}

var attachments = declare(resource[attachment, attachmentFilter]{
	kind: kind{name: "attachment", plural: "attachments", upload: true},
	narrow: func(s *session, in *attachmentFilter, query *gorm.DB) (*gorm.DB, error) {
		return query.Where("parent_id = ?", in.ParentID), in.check(s)
	},
	visible: func(s *session, a *attachment) error { return chassis.CheckScope(s.caller, readScope(a.ParentType)) },
	facet:   func(a *attachment) string { return attachmentFacet(a.ParentType) },
	prepare: func(_ *session, _, a *attachment) error {
		a.DownloadPath = Prefix + "/attachments/" + a.ID + "/content"
		return nil
	},
	changed: dropContent[attachment],
})

type attachment struct {
	Record
	FileInfo   `search:"text"`
	ParentType string `json:"parentType"`
	ParentID   string `json:"parentId" refBy:"ParentType"`
	ParentName string `json:"parentName,omitempty" readOnly:"true" gorm:"-"`
}

// Parent names the record that an attachment belongs to.
type Parent struct {
	ParentType string `query:"parentType" required:"true" enum:"organization,contact,employee,cv,project,task"`
	ParentID   string `query:"parentId" required:"true"`
}

type attachmentFilter struct {
	Parent
	Paging
}

var parentTypes = strings.Split(fieldsOf[Parent]("query")[0].Tag.Get("enum"), ",")

func attachmentFacet(parentType string) string { return "attachment/" + parentType }

func (p Parent) check(s *session) error {
	if err := chassis.CheckScope(s.caller, readScope(p.ParentType)); err != nil {
		return err
	}
	return s.mustExist("parentId", p.ParentType, p.ParentID)
}

// TitledUpload is the input of an upload.
type TitledUpload struct {
	chassis.Upload
	Title string `query:"title" maxLength:"200" doc:"Defaults to the file's name."`
}

type attachmentUpload struct {
	TitledUpload
	Parent
}

// content is a file's bytes. They are in the database so that every replica has
// them, and in a table of their own so that lists never read them.
type content struct {
	TeamID, ID string
	Bytes      []byte
}

func registerFiles(a *api) {
	op := documents.operation("upload", http.MethodPost, "")
	routeJSON(a, op, func(s *session, in *TitledUpload) (*written[document], error) {
		return documents.receive(s, in, func(info FileInfo) *document { return &document{FileInfo: info} })
	})
	op = attachments.operation("upload", http.MethodPost, "")
	routeJSON(a, op, func(s *session, in *attachmentUpload) (*written[attachment], error) {
		if err := in.check(s); err != nil {
			return nil, err
		}
		return attachments.receive(s, &in.TitledUpload, func(info FileInfo) *attachment {
			return &attachment{FileInfo: info, ParentType: in.ParentType, ParentID: in.ParentID}
		})
	})
	registerDownload(a, documents, func(d *document) string { return d.Filename })
	registerDownload(a, attachments, func(a *attachment) string { return a.Filename })
}

// uploadFields are those of a file's record that say only what its upload sent.
var uploadFields = []string{"title", "filename", "contentType", "size", "sha256", "parentType", "parentId"}

func (r *resource[T, F]) receive(s *session, in *TitledUpload, newRecord func(FileInfo) *T) (*written[T], error) {
	file, err := in.ReadFile()
	if err != nil {
		return nil, err
	}
	row := newRecord(describeFile(in.Title, file))
	return r.change(s, uploadFields, func(s *session) (*T, error) { return row, saveFile(s, r, row, file) })
}

func describeFile(title string, file *chassis.File) FileInfo {
	return FileInfo{
		Title: cmp.Or(strings.TrimSpace(title), file.Name), Filename: file.Name,
		ContentType: file.ContentType, Size: len(file.Content), SHA256: file.SHA256,
	}
}

func saveFile[T any, F paged](s *session, r *resource[T, F], row *T, file *chassis.File) error {
	if err := r.save(s, nil, row); err != nil {
		return err
	}
	return s.db.Create(&content{TeamID: s.team, ID: recordOf(row).ID, Bytes: file.Content}).Error
}

func dropContent[T any](s *session, before, after *T) error {
	if after != nil {
		return nil
	}
	return s.from("contents").Where("id = ?", recordOf(before).ID).Delete(&content{}).Error
}

func registerDownload[T any, F paged](a *api, r *resource[T, F], filename func(*T) string) {
	route(a, r.operation("download", http.MethodGet, "/{id}/content"), func(s *session, in *Target) (*chassis.Download, error) {
		row, err := r.get(s, in.ID)
		if err != nil {
			return nil, err
		}
		var stored content
		err = s.from("contents").Where("id = ?", in.ID).Take(&stored).Error
		if errors.Is(err, gorm.ErrRecordNotFound) {
			err = notFound("id", r.name) // deleted just now
		}
		return chassis.NewDownload(filename(row), stored.Bytes), err
	})
}
