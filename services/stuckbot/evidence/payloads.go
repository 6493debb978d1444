package evidence

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

type commandRun struct {
	Command            string `json:"command" minLength:"1" maxLength:"4000"`
	ExitCode           int    `json:"exit_code"`
	OutputExcerpt      string `json:"output_excerpt,omitempty" maxLength:"20000"`
	OutputSHA256       string `json:"output_sha256,omitempty" pattern:"^[0-9a-fA-F]{64}$"`
	RanAt              string `json:"ran_at,omitempty" maxLength:"40"`
	Cwd                string `json:"cwd,omitempty" maxLength:"1000"`
	AttachmentID       string `json:"attachment_id,omitempty" format:"uuid"`
	OutputAttachmentID string `json:"output_attachment_id,omitempty" format:"uuid"`
}

func (p commandRun) attachments() []string { return []string{p.AttachmentID, p.OutputAttachmentID} }

func (p commandRun) passes(c handoff.Criterion) (bool, error) {
	return p.ExitCode == c.ExpectedExitCode, match("command", c.Command, p.Command, plainCommand)
}

type testReport struct {
	Passed             float64 `json:"passed" minimum:"0"`
	Failed             float64 `json:"failed" minimum:"0"`
	Skipped            float64 `json:"skipped,omitempty" minimum:"0"`
	Runner             string  `json:"runner,omitempty" maxLength:"200"`
	Summary            string  `json:"summary,omitempty" maxLength:"20000"`
	AttachmentID       string  `json:"attachment_id,omitempty" format:"uuid"`
	ReportAttachmentID string  `json:"report_attachment_id,omitempty" format:"uuid"`
}

func (p testReport) attachments() []string { return []string{p.AttachmentID, p.ReportAttachmentID} }

func (p testReport) passes(handoff.Criterion) (bool, error) {
	return p.Failed == 0 && p.Passed > 0, nil
}

type logMatch struct {
	Excerpt      string `json:"excerpt" minLength:"1" maxLength:"50000"`
	Pattern      string `json:"pattern,omitempty" maxLength:"1000"`
	Source       string `json:"source,omitempty" maxLength:"1000"`
	AttachmentID string `json:"attachment_id,omitempty" format:"uuid"`
}

func (p logMatch) attachments() []string { return []string{p.AttachmentID} }

func (p logMatch) passes(c handoff.Criterion) (bool, error) {
	if err := match("pattern", c.Pattern, cmp.Or(p.Pattern, c.Pattern), collapse); err != nil {
		return false, err
	}
	pattern := cmp.Or(strings.TrimSpace(c.Pattern), strings.TrimSpace(p.Pattern))
	if pattern == "" {
		return false, malformed("payload.pattern", "is needed, because the criterion has none")
	}
	if strings.Contains(p.Excerpt, pattern) {
		return true, nil
	}
	if size := handoff.Searchable(pattern); size > 0 && size < len(p.Excerpt) {
		return false, malformed("payload.excerpt", fmt.Sprintf("may be at most %d bytes for a pattern this large", size))
	}
	expression, err := regexp.Compile(pattern)
	return err == nil && expression.MatchString(p.Excerpt), nil
}

type artifact struct {
	URL          string `json:"url,omitempty" maxLength:"2000" pattern:"^(?i)\\s*https?://\\S+\\s*$" patternDescription:"an http or https URL"`
	AttachmentID string `json:"attachment_id,omitempty" format:"uuid"`
	Description  string `json:"description,omitempty" maxLength:"5000"`
}

func (p artifact) attachments() []string { return []string{p.AttachmentID} }

func (p artifact) passes(c handoff.Criterion) (bool, error) {
	if p.URL == "" && p.AttachmentID == "" {
		return false, malformed("payload", "needs url or attachment_id")
	}
	return true, match("url", c.URL, p.URL, collapse)
}

type externalCheck struct {
	URL        string   `json:"url" maxLength:"2000" pattern:"^(?i)\\s*https?://\\S+\\s*$" patternDescription:"an http or https URL"`
	Status     string   `json:"status" maxLength:"100"`
	HTTPStatus *float64 `json:"http_status,omitempty"`
	CheckedAt  string   `json:"checked_at,omitempty" maxLength:"40"`
	Details    string   `json:"details,omitempty" maxLength:"5000"`
}

var goodStatuses = []string{"success", "succeeded", "passed", "pass", "ok", "green", "healthy"}

func (externalCheck) attachments() []string { return nil }

func (p externalCheck) passes(c handoff.Criterion) (bool, error) {
	answered := p.HTTPStatus == nil || *p.HTTPStatus >= 200 && *p.HTTPStatus < 400
	return answered && slices.Contains(goodStatuses, strings.ToLower(collapse(p.Status))), match("url", c.URL, p.URL, collapse)
}

type humanNote struct {
	Note   string `json:"note" minLength:"1" maxLength:"20000"`
	Passed *bool  `json:"passed,omitempty"`
}

func (humanNote) attachments() []string { return nil }

func (p humanNote) passes(handoff.Criterion) (bool, error) {
	return p.Passed == nil || *p.Passed, nil
}

func malformed(path, message string) error {
	return &huma.ErrorDetail{Location: path, Message: message}
}
