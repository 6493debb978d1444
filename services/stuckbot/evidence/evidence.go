// Package evidence owns what a solver offers as proof: the payload of each type,
// and whether a payload satisfies a criterion. It runs and fetches nothing.
package evidence

import (
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

// MaxBytes is the largest payload, as JSON.
const MaxBytes = 64 << 10

// Type is a kind of evidence.
type Type string

// HumanNote is the type that only a person may give.
const HumanNote Type = "human_note"

// types maps each method to the evidence that proves it.
var types = map[handoff.Method]Type{
	handoff.Command:       "command_run",
	handoff.TestSuite:     "test_report",
	handoff.LogMatch:      "log_match",
	handoff.Artifact:      "artifact",
	handoff.ExternalCheck: "external_check",
	handoff.Manual:        HumanNote,
}

var judges = map[Type]func(handoff.Criterion, []byte) (Verdict, error){
	"command_run":    judgeAs[commandRun](),
	"test_report":    judgeAs[testReport](),
	"log_match":      judgeAs[logMatch](),
	"artifact":       judgeAs[artifact](),
	"external_check": judgeAs[externalCheck](),
	HumanNote:        judgeAs[humanNote](),
}

// TypeFor returns the type of evidence that proves a criterion of the method.
func TypeFor(method handoff.Method) Type { return types[method] }

// Verdict is what a payload shows.
type Verdict struct {
	// Failure says why the payload fails, in no words of its sender's. It is empty for a pass.
	Failure string
	// Counts is false for evidence that only supports a manual criterion.
	Counts bool
	// Attachments are the ids that the payload refers to.
	Attachments []string
}

// Mismatch is the error for evidence about something other than the criterion.
type Mismatch struct {
	Field    string // type, command, pattern or url
	Expected string
}

func (m *Mismatch) Error() string {
	return fmt.Sprintf("the evidence's %s is not the criterion's; send the one in details.expected_%[1]s", m.Field)
}

// Judge holds a payload against a criterion. It fails with a [*Mismatch], or
// with the [*huma.ErrorDetail]s of a malformed payload.
func Judge(criterion handoff.Criterion, kind Type, payload []byte) (Verdict, error) {
	expected := TypeFor(criterion.Method)
	judge, known := judges[kind]
	if !known || kind != expected && criterion.Method != handoff.Manual {
		return Verdict{}, &Mismatch{"type", string(expected)}
	}
	verdict, err := judge(criterion, payload)
	verdict.Counts = kind == expected
	return verdict, err
}

type payload interface {
	failure(handoff.Criterion) (string, error)
	attachments() []string
}

// judgeAs lets a payload carry fields besides P's; they are kept and not judged.
func judgeAs[P payload]() func(handoff.Criterion, []byte) (Verdict, error) {
	decode := handoff.NewDecoder[P](func(schema *huma.Schema) { schema.AdditionalProperties = true })
	return func(criterion handoff.Criterion, data []byte) (verdict Verdict, err error) {
		p, err := decode("payload", data)
		if err != nil {
			return verdict, err
		}
		for _, id := range (*p).attachments() {
			if id != "" {
				verdict.Attachments = append(verdict.Attachments, id)
			}
		}
		verdict.Failure, err = (*p).failure(criterion)
		return verdict, err
	}
}
