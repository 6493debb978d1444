package stuckbot_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// published makes the service give no more than StuckBot's published API promises.
// It has none of the fields, parameters and event types that are this project's
// own. Its events are only changes of state and updates, and give no reason for a
// rejection. The operations for people stand in for StuckBot's own app.
func published(t *testing.T, withStates bool) func(http.Handler) http.Handler {
	return func(service http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/work") {
				query := r.URL.Query()
				query.Del("limit")
				query.Del("brief")
				r.URL.RawQuery = query.Encode()
			}
			reply := httptest.NewRecorder()
			service.ServeHTTP(reply, r)
			var body object
			assert.NoError(t, json.Unmarshal(reply.Body.Bytes(), &body))
			if events, ok := body["events"].([]any); ok {
				body["events"] = publishedEvents(events, withStates)
			}
			dropOwnFields(body)
			maps.Copy(w.Header(), reply.Header())
			w.WriteHeader(reply.Code)
			assert.NoError(t, json.NewEncoder(w).Encode(body))
		})
	}
}

func publishedEvents(events []any, withStates bool) []any {
	events = slices.DeleteFunc(events, func(item any) bool {
		return item.(object)["to_state"] == nil && item.(object)["type"] != "ticket.update_posted"
	})
	for _, item := range events {
		event := item.(object)
		if event["type"] == "ticket.rejected" {
			event["content"] = object{"reason": nil}
		}
		if event["type"] != "ticket.claimed" {
			event["type"] = "unpublished"
		}
		event["data"] = object{}
		if !withStates {
			delete(event, "from_state")
			delete(event, "to_state")
		}
	}
	return events
}

var ownFields = []string{"criteria_changed", "original_criteria", "failure_reason", "superseded", "agent_id", "agent_name"}

func dropOwnFields(node any) {
	switch node := node.(type) {
	case object:
		for _, own := range ownFields {
			delete(node, own)
		}
		for _, child := range node {
			dropOwnFields(child)
		}
	case []any:
		for _, child := range node {
			dropOwnFields(child)
		}
	}
}

func TestThePluginWorksInFrontOfThePublishedAPI(t *testing.T) {
	t.Parallel()
	w := start(t, published(t, true))
	useEveryTool(t, w)
	checkGaps(t, w)
}

func TestAWaitGoesByTheTicketWhereEventsHaveNoStates(t *testing.T) {
	c := start(t, published(t, false)).newCast(t, "acme")
	creator := glance(c.creator, c.ticket, "").Text("cursor")
	c.submit()
	solver := glance(c.solver, c.ticket, "").Text("cursor")
	c.verify("reject", "It fails here.")
	assert.Equal(t, "rejected | rejected It fails here.", summary(glance(c.solver, c.ticket, solver)))
	c.resolveAndContinue()
	for _, cursor := range []string{creator, ""} {
		assert.Equal(t, "resolved", glance(c.creator, c.ticket, cursor).Text("outcome"))
	}
	assert.Equal(t, "still_waiting", summary(glance(c.solver, c.ticket, "")))
}
