package limit

import (
	"context"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// Shares is all that one process's teams take their shares of.
type Shares struct {
	// Memory is for decoding bodies, and for replies.
	Memory *Memory
	// Arriving is for teams' bodies until they are whole, and Strangers for those of unknown senders.
	Arriving, Strangers *Memory
	// Cores gives turns at heavy work, which Pacer spaces out.
	Cores *Lanes
	Pacer *Pacer
	// Requests has a place for each request in progress.
	Requests *Pool
	Waits    *Waits
}

// NewShares divides so many bytes of buffers and so many connections. Each team
// gets heavyPercent of the CPU for its heavy work.
func NewShares(buffers, connections, heavyPercent int) *Shares {
	pacer := NewPacer(heavyPercent)
	return &Shares{
		Memory: NewMemory(buffers), Arriving: NewMemory(buffers / 8), Strangers: NewMemory(buffers / 32),
		Cores: NewCores().Paced(pacer), Pacer: pacer, Requests: NewPool(connections),
		Waits: &Waits{places: NewPool(maxOpenWaits), count: map[string]int{}},
	}
}

// InTurn does work at once or, if it is heavy, in the team's turn on a core that
// ordinary calls can spare. The work must not wait for memory or for another turn.
func (s *Shares) InTurn(team string, heavy bool, work func()) {
	if heavy {
		leave, _ := s.Cores.Enter(context.Background(), team) // only its context could fail it
		defer leave()
	}
	work()
}

// Overloaded refuses a call for which there is no memory.
func Overloaded(what string) *fault.Error {
	const message = "The gateway is busy with other large %s (buffer_mib). Try again shortly, or with less."
	refusal := fault.Limited("memory", 5*time.Second, message, what)
	refusal.Origin = sdk.FromGateway
	return refusal
}
