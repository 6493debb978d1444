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
		people = append(needs(scopeManage), chassis.Guard(onlyPeople))
		r      = router{s, api}
	)

	get(r, "/agents/me", "get_me", anyone, (*session).getMe)
	post(r, "/agents/me/heartbeat", "heartbeat", ok, anyone, (*session).heartbeat)
	get(r, "/agents/me/signals", "list_my_signals", anyone, (*session).listSignals)
	post(r, "/signals", "report_signal", created, needs(scopeSignals), (*session).reportSignal)

	post(r, "/tickets", "create_ticket", created, needs(scopeCreate), (*session).createTicket)
	get(r, "/tickets", "list_tickets", read, (*session).listTickets)
	get(r, "/work", "find_work", read, (*session).findWork)
	get(r, t, "get_ticket", read, (*session).getTicket)
	get(r, t+"/events", "list_ticket_events", read, (*session).listEvents)
	post(r, t+"/comments", "add_comment", created, author, (*session).addComment)
	post(r, t+"/package", "update_package", ok, author, (*session).updatePackage)
	post(r, t+"/escalate", "escalate_ticket", ok, author, (*session).escalate)
	post(r, t+"/withdraw", "withdraw_ticket", ok, needs(scopeCreate), (*session).withdraw)

	post(r, t+"/claim", "claim_ticket", ok, needs(scopeClaim), (*session).claim)
	post(r, t+"/continue", "continue_task", ok, append(needs(scopeClaim), needs(scopeUpdate)...), (*session).continueTask)
	post(r, t+"/claim/renew", "renew_claim", ok, anyone, (*session).renew)
	post(r, t+"/release", "release_ticket", ok, anyone, (*session).release)
	post(r, t+"/updates", "post_update", created, needs(scopeUpdate), (*session).postUpdate)
	post(r, t+"/evidence", "add_evidence", created, needs(scopeEvidence), (*session).addEvidence)
	post(r, t+"/submit", "submit_stage", ok, needs(scopeEvidence, scopeUpdate), (*session).submit)
	post(r, t+"/handoff", "handoff_ticket", created, needs(scopeHandoff), (*session).handOff)

	get(r, "/verifications", "list_verifications", needs(scopeVerify), (*session).listVerifications)
	post(r, "/verifications/{verification_id}/claim", "claim_verification", ok, needs(scopeVerify), (*session).claimVerification)
	post(r, "/verifications/{verification_id}/decision", "decide_verification", ok, needs(scopeVerify), (*session).decideAsVerifier)

	post(r, t+"/access-requests", "request_access", created, anyone, (*session).requestAccess)
	get(r, t+"/context", "get_context", read, (*session).getContext)
	chassis.Register(api, operation(http.MethodPost, t+"/attachments", "upload_attachment", created, author), s.upload)
	get(r, "/attachments/{attachment_id}", "download_attachment", read, (*session).download)

	get(r, "/projects", "list_projects", anyone, (*session).listProjects)
	post(r, "/projects", "create_project", created, people, (*session).createProject)
	post(r, t+"/reopen", "reopen_ticket", ok, people, (*session).reopen)
	post(r, t+"/resolve", "resolve_ticket", ok, people, (*session).resolve)
	post(r, t+"/pause", "pause_ticket", ok, people, (*session).pause)
	get(r, "/human-verifications", "list_human_verifications", people, (*session).listHumanVerifications)
	post(r, "/human-verifications/{verification_id}/decision", "decide_human_verification", ok, people, (*session).decideAsPerson)
	get(r, "/access-requests", "list_access_requests", people, (*session).listAccessRequests)
	post(r, "/access-requests/{access_request_id}/decision", "decide_access_request", ok, people, (*session).decideAccess)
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
func get[I, O any](r router, path, id string, guards huma.Middlewares, handle func(*session, *I) (*O, error)) {
	chassis.Register(r.api, operation(http.MethodGet, path, id, http.StatusOK, guards),
		func(ctx context.Context, caller *sdk.Caller, in *I) (*O, error) {
			s, err := r.service.read(ctx, caller)
			if err != nil {
				return nil, err
			}
			return handle(s, in)
		})
}

// post adds an operation that runs in one transaction.
func post[I, O any](r router, path, id string, status int, guards huma.Middlewares, handle func(*session, *I) (*O, error)) {
	chassis.Register(r.api, operation(http.MethodPost, path, id, status, guards),
		func(ctx context.Context, caller *sdk.Caller, in *I) (out *O, err error) {
			err = r.service.write(ctx, caller, func(s *session) (err error) {
				s.ending = endingOperations.has(id)
				out, err = handle(s, in)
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
