package stuckbot

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/lifecycle"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

func TestDocumentIsCurrent(t *testing.T) {
	chassistest.CheckDocument(t, new(server).api(), "../../plugins/stuckbot/openapi.json")
}

type (
	obj      = chassistest.Object
	client   = chassistest.Client
	response = chassistest.Response
)

var agentScopes = []string{
	scopeCreate, scopeReadOwn, scopeReadProject, scopeClaim, scopeUpdate, scopeEvidence, scopeVerify, scopeHandoff, scopeSignals,
}

// world is one team on a running service whose clock stands still.
type world struct {
	t       testing.TB
	server  *chassistest.Server
	elapsed *atomic.Int64
	team    sdk.Team

	creator, solver, verifier, admin *client
}

var epoch = time.Date(2030, 1, 1, 12, 10, 0, 0, time.UTC)

func newWorld(t testing.TB, options ...func(*service.Deps)) *world {
	w := &world{t: t, elapsed: new(atomic.Int64)}
	w.server = chassistest.Start(t, serviceAt(w.now), options...)
	return w.newTeam()
}

func (w *world) now() time.Time          { return epoch.Add(time.Duration(w.elapsed.Load())) }
func (w *world) advance(d time.Duration) { w.elapsed.Add(int64(d)) }

// newTeam returns another team on the same service. Attributes are "name=value".
func (w *world) newTeam(attributes ...string) *world {
	next := *w
	next.team = chassistest.NewTeam()
	next.team.Attributes = map[string]string{}
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		next.team.Attributes[name] = value
	}
	next.creator, next.solver, next.verifier = next.agent(), next.agent(), next.agent()
	next.admin = next.as(chassistest.NewCaller(next.team, "admin", append([]string{scopeManage}, agentScopes...)...))
	return &next
}

// replica starts a second process on the same database.
func (w *world) replica() *chassistest.Server {
	return chassistest.Start(w.t, serviceAt(w.now), func(deps *service.Deps) { deps.DB = w.server.DB })
}

func (w *world) as(caller *sdk.Caller) *client { return w.server.As(caller).Under(prefix) }

// agent returns a new agent with the given scopes, or with all that agents can have.
func (w *world) agent(scopes ...string) *client {
	if len(scopes) == 0 {
		scopes = agentScopes
	}
	return w.as(chassistest.NewCaller(w.team, "member", scopes...))
}

// limited returns c, limited to projects.
func (w *world) limited(c *client, projects ...string) *client {
	caller := *c.Caller
	caller.Projects = projects
	return w.as(&caller)
}

func (w *world) project(name string) string {
	return text(w.admin.Post("/projects", obj{"name": name}).Is(201), "project.id")
}

var packages atomic.Int64

// pkg returns a package unlike any other, with the changes laid over it.
func pkg(changes ...obj) obj {
	p := obj{
		"title": fmt.Sprint("Build fails ", packages.Add(1)), "objective": "Ship it", "stuck_reason": "The linker crashes",
		"completed": []string{}, "remaining": []string{}, "attempts": []obj{}, "next_steps": []string{}, "mode": "takeover_allowed",
		"blocker_criteria": []obj{check("command", obj{"command": "make test"})},
		"task_criteria":    []obj{check("test_suite", nil)},
	}
	for _, change := range changes {
		maps.Copy(p, change)
	}
	return p
}

func check(method string, more obj) obj {
	c := obj{"description": "It works", "method": method, "expected": "Success"}
	maps.Copy(c, more)
	return c
}

func ran(exitCode int) obj {
	return obj{"criterion": "b1", "type": "command_run", "payload": obj{"command": "make test", "exit_code": exitCode}}
}

var tested = obj{"criterion": "t1", "type": "test_report", "payload": obj{"passed": 3, "failed": 0}}

// create files a ticket and returns its path.
func create(c *client, changes ...obj) string {
	return "/tickets/" + text(c.Post("/tickets", obj{"package": pkg(changes...)}).Is(201), "ticket.id")
}

func (w *world) start(path string) string {
	w.solver.Post(path+"/claim", nil).Is(200)
	w.solver.Post(path+"/updates", obj{"body": "Looking"}).Is(201)
	return path
}

func (w *world) submit(path, stage string, proof obj) *response {
	w.solver.Post(path+"/evidence", proof).Is(201)
	return w.solver.Post(path+"/submit", obj{"stage": stage}).Is(200)
}

// ticketIn brings a new ticket to a state. The team's policy must be the default.
func (w *world) ticketIn(state lifecycle.State) (path string) {
	switch state {
	case lifecycle.Open:
		path = create(w.creator)
	case lifecycle.Claimed:
		path = w.ticketIn(lifecycle.Open)
		w.solver.Post(path+"/claim", nil).Is(200)
	case lifecycle.Working:
		path = w.start(w.ticketIn(lifecycle.Open))
	case lifecycle.BlockerPending:
		path = w.ticketIn(lifecycle.Working)
		w.submit(path, "blocker", ran(1))
	case lifecycle.BlockerResolved:
		path = w.ticketIn(lifecycle.Working)
		w.submit(path, "blocker", ran(0))
	case lifecycle.Continuing:
		path = w.ticketIn(lifecycle.BlockerResolved)
		w.solver.Post(path+"/continue", nil).Is(200)
	case lifecycle.TaskPending:
		path = w.ticketIn(lifecycle.Continuing)
		w.submit(path, "task", obj{"criterion": "t1", "type": "test_report", "payload": obj{"passed": 1, "failed": 1}})
	case lifecycle.TaskCompleted:
		path = w.ticketIn(lifecycle.Continuing)
		w.submit(path, "task", tested)
	case lifecycle.HandedOff:
		path = w.ticketIn(lifecycle.Claimed)
		w.solver.Post(path+"/handoff", obj{"package": pkg()}).Is(201)
	case lifecycle.NeedsHuman:
		path = w.ticketIn(lifecycle.Open)
		w.creator.Post(path+"/escalate", obj{"reason": "Needs a decision"}).Is(200)
	case lifecycle.Cancelled:
		path = w.ticketIn(lifecycle.Open)
		w.creator.Post(path+"/withdraw", nil).Is(200)
	}
	require.Equal(w.t, string(state), w.state(path))
	return path
}

func (w *world) state(path string) string { return text(w.admin.Get(path).Is(200), "ticket.state") }

// at follows a dotted path into a reply. The step * maps the rest over a list.
func at(r *response, path string) any { return walk(r.Object(), strings.Split(path, ".")) }

func text(r *response, path string) string {
	value, _ := at(r, path).(string)
	return value
}

func walk(node any, steps []string) any {
	if len(steps) == 0 {
		return node
	}
	switch node := node.(type) {
	case obj:
		if child, ok := node[steps[0]]; ok {
			return walk(child, steps[1:])
		}
	case []any:
		if i, err := strconv.Atoi(steps[0]); err == nil && i < len(node) {
			return walk(node[i], steps[1:])
		} else if steps[0] == "*" {
			mapped := []any{}
			for _, item := range node {
				mapped = append(mapped, walk(item, steps[1:]))
			}
			return mapped
		}
	}
	return absent
}

const absent = "(absent)"

// has requires a reply to hold each value at its path.
func has(t testing.TB, r *response, want obj) *response {
	t.Helper()
	for path, value := range want {
		require.JSONEq(t, string(encode(value)), string(encode(at(r, path))), "%s in %.3000s", path, r.Body)
	}
	return r
}

func list(items ...any) []any { return append([]any{}, items...) }

func idOf(path string) string { return strings.TrimPrefix(path, "/tickets/") }
