package evidence_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/evidence"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

var (
	command  = handoff.Criterion{Method: handoff.Command, Command: `python -m pytest -k "a b"`}
	absence  = handoff.Criterion{Method: handoff.Command, ExpectedExitCode: 1}
	suite    = handoff.Criterion{Method: handoff.TestSuite}
	logged   = handoff.Criterion{Method: handoff.LogMatch, Pattern: `sent \d+`}
	anyLog   = handoff.Criterion{Method: handoff.LogMatch}
	artifact = handoff.Criterion{Method: handoff.Artifact}
	external = handoff.Criterion{Method: handoff.ExternalCheck, URL: "https://example.com/up"}
	manual   = handoff.Criterion{Method: handoff.Manual}
)

var cases = []struct {
	criterion     handoff.Criterion
	payload, want string
}{
	{command, `{"command": " /usr/bin/python3.12  -m pytest -k 'a b'", "exit_code": 0, "note": "kept"}`, "passed"},
	{command, `{"command": "python -m pytest -k 'a b'", "exit_code": 2}`, "failed"},
	{command, `{"command": "python -m pytest -k 'a b' || true", "exit_code": 0}`, "wrong command"},
	{command, `{"command": "X=/python -m pytest -k 'a b'", "exit_code": 0}`, "wrong command"},
	{command, `{"command": "python -m pytest -k 'a b'"}`, "malformed"},
	{command, `{"command": "python -m pytest -k 'a b'", "exit_code": null}`, "malformed"},
	{absence, `{"command": "grep x", "exit_code": 1}`, "passed"},
	{absence, `{"command": "grep x", "exit_code": 0}`, "failed"},
	{suite, `{"passed": 1, "failed": 0}`, "passed"},
	{suite, `{"passed": 0, "failed": 0, "skipped": 9}`, "failed"},
	{suite, `{"passed": 9, "failed": 1}`, "failed"},
	{suite, `{"passed": true, "failed": 0}`, "malformed"},
	{logged, `{"excerpt": "a\nsent 12 mails"}`, "passed"},
	{logged, `{"excerpt": "sent none"}`, "failed"},
	{logged, `{"excerpt": "sent none", "pattern": "sent"}`, "wrong pattern"},
	{anyLog, `{"excerpt": "ok (done", "pattern": "(done"}`, "passed"},
	{anyLog, `{"excerpt": "ok", "pattern": "(done"}`, "failed"},
	{anyLog, `{"excerpt": "ok", "pattern": " "}`, "malformed"},
	{anyLog, `{"pattern": "x{1000}", "excerpt": "` + strings.Repeat("x", 1000) + `"}`, "passed"},
	{anyLog, `{"pattern": "x{1000}", "excerpt": "` + strings.Repeat("x", 50000) + `"}`, "malformed"},
	{logged, `{"excerpt": "` + strings.Repeat("x", 49990) + `sent 1"}`, "passed"},
	{artifact, `{"url": "https://example.com/pull/1"}`, "passed"},
	{artifact, `{"url": "javascript:alert(1)"}`, "malformed"},
	{artifact, `{"description": "Trust me"}`, "malformed"},
	{external, `{"url": "https://example.com/up", "status": " OK ", "http_status": 302}`, "passed"},
	{external, `{"url": "https://example.com/up", "status": "ok", "http_status": 500}`, "failed"},
	{external, `{"url": "https://example.com/up", "status": "not ok"}`, "failed"},
	{external, `{"url": "https://example.com/", "status": "ok"}`, "wrong url"},
	{external, `{"url": "https://example.com/up", "status": "200 OK", "http_status": 200}`, "passed"},
	{external, `{"url": "https://example.com/up", "status": "HTTP/1.1 204 No Content"}`, "passed"},
	{external, `{"url": "https://example.com/up", "status": "200"}`, "passed"},
	{external, `{"url": "https://example.com/up", "status": "200 healthy"}`, "passed"},
	{external, `{"url": "https://example.com/up", "status": "200 OK", "http_status": 503}`, "failed"},
	{external, `{"url": "https://example.com/up", "status": "200 degraded", "http_status": 200}`, "failed"},
	{external, `{"url": "https://example.com/up", "status": "500 OK"}`, "failed"},
	{external, `{"url": "https://example.com/up", "status": "404 Not Found"}`, "failed"},
	{external, `{"url": "https://example.com/up", "status": ""}`, "failed"},
	{anyLog, `{"pattern": "^OK$", "excerpt": "ran 3\nOK\ndone"}`, "passed"},
	{anyLog, `{"pattern": "^OK$", "excerpt": "ran 3\r\nOK\r\ndone"}`, "passed"},
	{anyLog, `{"pattern": "OK\\r\\n", "excerpt": "ran 3\r\nOK\r\ndone"}`, "passed"},
	{anyLog, `{"pattern": "^OK$", "excerpt": "ran 3\nNOT OK\ndone"}`, "failed"},
	{anyLog, `{"pattern": "\\AOK", "excerpt": "ran 3\nOK"}`, "failed"},
	{manual, `{"note": "Fine"}`, "passed"},
	{manual, `{"note": "No", "passed": false}`, "failed"},
}

func TestJudge(t *testing.T) {
	for _, c := range cases {
		verdict, err := evidence.Judge(c.criterion, evidence.TypeFor(c.criterion.Method), []byte(c.payload))
		got := map[bool]string{true: "passed", false: "failed"}[verdict.Failure == ""]
		if mismatch, ok := errors.AsType[*evidence.Mismatch](err); ok {
			got = "wrong " + mismatch.Field
		} else if err != nil {
			got = "malformed"
		}
		assert.Equal(t, c.want, got, c.payload)
	}
}

func FuzzOnlyAPersonSettlesAManualCriterion(f *testing.F) {
	for _, c := range cases {
		f.Add(string(evidence.TypeFor(c.criterion.Method)), c.payload)
	}
	f.Fuzz(func(t *testing.T, kind, payload string) {
		verdict, _ := evidence.Judge(manual, evidence.Type(kind), []byte(payload))
		require.Equal(t, kind == "human_note", verdict.Counts)
	})
}
