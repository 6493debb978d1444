package audit_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/audit"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// record runs a recorder until the function that it returns is called.
func record(t *testing.T, db *store.DB, dropped func(string)) (_ *audit.Recorder, stop func()) {
	recorder := audit.NewRecorder(db, slog.New(slog.DiscardHandler), dropped)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { recorder.Run(ctx) })
	return recorder, func() {
		cancel()
		running.Wait()
	}
}

func TestReplicasThatRaceLoseAndDoubleNothing(t *testing.T) {
	db := storetest.Open(t, store.Gateway)
	entry := audit.Entry{Environment: "local", TeamID: "acme", CredentialID: "key", Operation: "write"}
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			recorder, stop := record(t, db, func(kind string) { t.Errorf("a %s was dropped", kind) })
			defer stop()
			var calls sync.WaitGroup
			for i := range 50 {
				calls.Go(func() {
					write, err := recorder.Begin(entry)
					assert.NoError(t, err)
					recorder.Finish(write, audit.OK)
					denial := entry
					denial.Outcome = "forbidden"
					recorder.Deny(denial)
					use := audit.Use{
						Environment: "local", TeamID: "acme", CredentialID: "key", Tool: fmt.Sprint("tool", i%5), Outcome: audit.OK,
					}
					recorder.Count(use, time.Now(), time.Millisecond)
				})
			}
			calls.Wait()
		})
	}
	replicas.Wait()

	rows, err := audit.Entries(t.Context(), db, audit.Filter{Environment: "local"}, "", 1000)
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row.Outcome] += row.Count
	}
	for total, err := range audit.Totals(t.Context(), db, audit.Filter{Environment: "local"}, []string{"tool"}) {
		require.NoError(t, err)
		counts[total.Tool] = total.Calls
	}
	assert.Equal(t, map[string]int64{"ok": 150, "forbidden": 150, "tool0": 30, "tool1": 30, "tool2": 30, "tool3": 30, "tool4": 30}, counts)
}

func TestAFloodOfDenialsLeavesRoomForAnotherTeams(t *testing.T) {
	db, dropped := storetest.Open(t, store.Gateway), 0
	recorder := audit.NewRecorder(db, slog.New(slog.DiscardHandler), func(string) { dropped++ })
	for i := range 6000 {
		recorder.Deny(audit.Entry{Environment: "local", TeamID: "flood", CredentialID: fmt.Sprint(i)})
	}
	recorder.Deny(audit.Entry{Environment: "local", TeamID: "other"})
	ended, end := context.WithCancel(t.Context())
	end()
	recorder.Run(ended)
	rows, err := audit.Entries(t.Context(), db, audit.Filter{Environment: "local", TeamID: "other"}, "", 10)
	require.NoError(t, err)
	assert.Len(t, rows, 1)
	assert.Equal(t, 3500, dropped)
}
