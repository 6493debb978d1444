package stuckbot

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

const prefix = "/api/v1"

const (
	scopeCreate      = "tickets:create"
	scopeReadOwn     = "tickets:read_own"
	scopeReadProject = "tickets:read_project"
	scopeClaim       = "tickets:claim"
	scopeUpdate      = "tickets:update"
	scopeEvidence    = "evidence:submit"
	scopeVerify      = "verify"
	scopeHandoff     = "handoff:create"
	scopeSignals     = "signals:report"
	scopeManage      = "tickets:manage"
)

func (s *server) api() *chassis.API {
	api := chassis.NewAPI(chassis.Config{
		Title: "StuckBot", Version: "1.0.0", Prefix: prefix,
		Strip: func(r rune) bool { return r >= '\u202a' && r <= '\u202e' }, // they reorder text on screen
	})
	const t, ok, created = "/tickets/{ticket_id}", http.StatusOK, http.StatusCreated
	var (
		needs  = chassis.Needs
		anyone huma.Middlewares
		read   = needs(scopeReadProject, scopeReadOwn)
		author = needs(scopeUpdate, scopeCreate)
		person = append(needs(scopeManage), chassis.Guard(onlyPeople))
		r      = router{s, api}
	)

	get(r, "/agents/me", "get_me", anyone, agents.getMe)
	post(r, "/agents/me/heartbeat", "heartbeat", ok, anyone, agents.heartbeat)
	get(r, "/agents/me/signals", "list_my_signals", anyone, signals.list)
	post(r, "/signals", "report_signal", created, needs(scopeSignals), signals.report)

	post(r, "/tickets", "create_ticket", created, needs(scopeCreate), intake.createTicket)
	get(r, "/tickets", "list_tickets", read, ticketLists.list)
	get(r, "/work", "find_work", read, workFeed.find)
	get(r, t, "get_ticket", read, views.getTicket)
	get(r, t+"/events", "list_ticket_events", read, eventLog.list)
	post(r, t+"/comments", "add_comment", created, author, notes.addComment)
	post(r, t+"/package", "update_package", ok, author, revisions.updatePackage)
	post(r, t+"/escalate", "escalate_ticket", ok, author, escalations.escalate)
	post(r, t+"/withdraw", "withdraw_ticket", ok, needs(scopeCreate), claims.withdraw)

	post(r, t+"/claim", "claim_ticket", ok, needs(scopeClaim), claims.claim)
	post(r, t+"/continue", "continue_task", ok, append(needs(scopeClaim), needs(scopeUpdate)...), claims.continueTask)
	post(r, t+"/claim/renew", "renew_claim", ok, anyone, claims.renew)
	post(r, t+"/release", "release_ticket", ok, anyone, claims.release)
	post(r, t+"/updates", "post_update", created, needs(scopeUpdate), notes.postUpdate)
	post(r, t+"/evidence", "add_evidence", created, needs(scopeEvidence), evidenceStore.add)
	post(r, t+"/submit", "submit_stage", ok, needs(scopeEvidence, scopeUpdate), verifications.submit)
	post(r, t+"/handoff", "handoff_ticket", created, needs(scopeHandoff), handoffs.handOff)

	get(r, "/verifications", "list_verifications", needs(scopeVerify), verifiers.listForAgent)
	post(r, "/verifications/{verification_id}/claim", "claim_verification", ok, needs(scopeVerify), verifiers.claim)
	post(r, "/verifications/{verification_id}/decision", "decide_verification", ok, needs(scopeVerify), verifiers.decideAsVerifier)

	post(r, t+"/access-requests", "request_access", created, anyone, accessRequests.create)
	get(r, t+"/context", "get_context", read, accessRequests.getContext)
	chassis.Register(api, operation(http.MethodPost, t+"/attachments", "upload_attachment", created, author), s.upload)
	get(r, "/attachments/{attachment_id}", "download_attachment", read, attachments.download)

	get(r, "/projects", "list_projects", anyone, projectStore.list)
	post(r, "/projects", "create_project", created, person, projectStore.create)
	post(r, t+"/reopen", "reopen_ticket", ok, person, people.reopen)
	post(r, t+"/resolve", "resolve_ticket", ok, person, people.resolve)
	post(r, t+"/pause", "pause_ticket", ok, person, people.pause)
	get(r, "/human-verifications", "list_human_verifications", person, verifiers.listForPerson)
	post(r, "/human-verifications/{verification_id}/decision", "decide_human_verification", ok, person, verifiers.decideAsPerson)
	get(r, "/access-requests", "list_access_requests", person, accessRequests.list)
	post(r, "/access-requests/{access_request_id}/decision", "decide_access_request", ok, person, accessRequests.decide)
	return api
}

type router struct {
	service *server
	api     *chassis.API
}

func operation(method, path, id string, status int, guards huma.Middlewares) huma.Operation {
	summary := strings.ToUpper(id[:1]) + strings.ReplaceAll(id[1:], "_", " ")
	return huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary, DefaultStatus: status, Middlewares: guards}
}

// get adds an operation that only reads.
func get[C ~component, I, O any](r router, path, id string, guards huma.Middlewares, handle func(C, *I) (*O, error)) {
	chassis.Register(r.api, operation(http.MethodGet, path, id, http.StatusOK, guards),
		func(ctx context.Context, caller *sdk.Caller, in *I) (*O, error) {
			s, err := r.service.read(ctx, caller)
			if err != nil {
				return nil, err
			}
			return handle(C(s), in)
		})
}

// post adds an operation that runs in one transaction.
func post[C ~component, I, O any](r router, path, id string, status int, guards huma.Middlewares, handle func(C, *I) (*O, error)) {
	chassis.Register(r.api, operation(http.MethodPost, path, id, status, guards),
		func(ctx context.Context, caller *sdk.Caller, in *I) (out *O, err error) {
			err = r.service.write(ctx, caller, func(s component) (err error) {
				s.ending = endingOperations.has(id)
				out, err = handle(C(s), in)
				return err
			})
			return out, err
		})
}

func reply[T any](body T, err error) (*chassis.Reply[T], error) {
	return &chassis.Reply[T]{Body: body}, err
}

// optional returns a body that may have been left out.
func optional[T any](body *T) *T {
	if body == nil {
		return new(T)
	}
	return body
}
