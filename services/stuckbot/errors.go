package stuckbot

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

var (
	notCreator   = chassis.Code{Status: http.StatusForbidden, Name: "not_creator"}
	humanOnly    = chassis.Code{Status: http.StatusForbidden, Name: "human_only"}
	restricted   = chassis.Code{Status: http.StatusForbidden, Name: "restricted"}
	cannotAttach = chassis.Code{Status: http.StatusForbidden, Name: "cannot_attach"}
	storageFull  = chassis.Code{Status: http.StatusRequestEntityTooLarge, Name: "storage_full"}
	keyReused    = chassis.Code{Status: http.StatusUnprocessableEntity, Name: "idempotency_key_reused"}
	rateLimited  = chassis.Code{Status: http.StatusTooManyRequests, Name: "rate_limited"}
	tooManyOpen  = chassis.Code{Status: http.StatusTooManyRequests, Name: "too_many_open_tickets"}
	busy         = chassis.Code{Status: http.StatusServiceUnavailable, Name: "busy"}
)

func conflict(code, format string, args ...any) *chassis.Error {
	return chassis.Code{Status: http.StatusConflict, Name: code}.Errorf(format, args...)
}

// notFound is the same for what is hidden as for what does not exist.
func notFound(what string) error {
	return chassis.NotFound.Errorf("No %s that you can see has this id.", what)
}

// malformed reports the faults that a [handoff.Decoder] found in the part of the
// request at path, which is empty or ends in a dot.
func malformed(path string, err error) error {
	faults := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults = joined.Unwrap()
	}
	var problems []chassis.Problem
	for _, fault := range faults {
		detail, ok := errors.AsType[*huma.ErrorDetail](fault)
		if !ok {
			return err
		}
		problems = append(problems, chassis.Problem{Path: path + detail.Location, Message: detail.Message})
	}
	return chassis.Invalid(problems...)
}
