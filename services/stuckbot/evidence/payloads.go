package evidence

import (
	"cmp"
	"fmt"
	"regexp"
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

func (p commandRun) failure(c handoff.Criterion) (string, error) {
	if err := match("command", c.Command, p.Command, plainCommand); err != nil {
		return "", err
	}
	if p.ExitCode != c.ExpectedExitCode {
		return fmt.Sprintf("exit_code is %d, and the criterion expects %d.", p.ExitCode, c.ExpectedExitCode), nil
	}
	return "", nil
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

func (p testReport) failure(handoff.Criterion) (string, error) {
	switch {
	case p.Failed > 0:
		return fmt.Sprintf("failed is %g, and must be 0.", p.Failed), nil
	case p.Passed == 0:
		return "passed is 0, and at least one test must pass.", nil
	}
	return "", nil
}

type logMatch struct {
	Excerpt      string `json:"excerpt" minLength:"1" maxLength:"50000"`
	Pattern      string `json:"pattern,omitempty" maxLength:"1000"`
	Source       string `json:"source,omitempty" maxLength:"1000"`
	AttachmentID string `json:"attachment_id,omitempty" format:"uuid"`
}

func (p logMatch) attachments() []string { return []string{p.AttachmentID} }

func (p logMatch) failure(c handoff.Criterion) (string, error) {
	if err := match("pattern", c.Pattern, cmp.Or(p.Pattern, c.Pattern), collapse); err != nil {
		return "", err
	}
	pattern := cmp.Or(strings.TrimSpace(c.Pattern), strings.TrimSpace(p.Pattern))
	if pattern == "" {
		return "", malformed("payload.pattern", "is needed, because the criterion has none")
	}
	if strings.Contains(p.Excerpt, pattern) {
		return "", nil
	}
	if size := handoff.Searchable(pattern); size > 0 && size < len(p.Excerpt) {
		return "", malformed("payload.excerpt", fmt.Sprintf("may be at most %d bytes for a pattern this large", size))
	}
	return search(pattern, p.Excerpt), nil
}

// search says why an expression is not in a log, whose lines ^ and $ match as grep's do.
func search(pattern, log string) (failure string) {
	expression, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return "The pattern is not in excerpt as text, and is not a valid RE2 expression."
	}
	unix := strings.ReplaceAll(log, "\r\n", "\n")
	if expression.MatchString(log) || unix != log && expression.MatchString(unix) {
		return ""
	}
	return "The pattern is not in excerpt, as text or as an RE2 expression."
}

//nolint:lll // a struct tag cannot be wrapped
type artifact struct {
	URL          string `json:"url,omitempty" maxLength:"2000" pattern:"^(?i)\\s*https?://\\S+\\s*$" patternDescription:"an http or https URL"`
	AttachmentID string `json:"attachment_id,omitempty" format:"uuid"`
	Description  string `json:"description,omitempty" maxLength:"5000"`
}

func (p artifact) attachments() []string { return []string{p.AttachmentID} }

func (p artifact) failure(c handoff.Criterion) (string, error) {
	if p.URL == "" && p.AttachmentID == "" {
		return "", malformed("payload", "needs url or attachment_id")
	}
	return "", match("url", c.URL, p.URL, collapse)
}

type externalCheck struct {
	URL        string   `json:"url" maxLength:"2000" pattern:"^(?i)\\s*https?://\\S+\\s*$" patternDescription:"an http or https URL"`
	Status     string   `json:"status" maxLength:"100"`
	HTTPStatus *float64 `json:"http_status,omitempty"`
	CheckedAt  string   `json:"checked_at,omitempty" maxLength:"40"`
	Details    string   `json:"details,omitempty" maxLength:"5000"`
}

func (externalCheck) attachments() []string { return nil }

func (p externalCheck) failure(c handoff.Criterion) (string, error) {
	if err := match("url", c.URL, p.URL, collapse); err != nil {
		return "", err
	}
	switch {
	case p.HTTPStatus != nil && !goodCode(*p.HTTPStatus):
		return fmt.Sprintf("http_status is %g, and must be 200 to 399.", *p.HTTPStatus), nil
	case !goodStatus(p.Status):
		return "status must be an HTTP success such as 200 OK, or one of: " + strings.Join(goodWords, ", ") + ".", nil
	}
	return "", nil
}

type humanNote struct {
	Note   string `json:"note" minLength:"1" maxLength:"20000"`
	Passed *bool  `json:"passed,omitempty"`
}

func (humanNote) attachments() []string { return nil }

func (p humanNote) failure(handoff.Criterion) (string, error) {
	if p.Passed != nil && !*p.Passed {
		return "passed is false.", nil
	}
	return "", nil
}

func malformed(path, message string) error {
	return &huma.ErrorDetail{Location: path, Message: message}
}
