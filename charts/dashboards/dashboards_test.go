package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/manifest"
	"github.com/gatehouse-mcp/gatehouse/plugins/steerd"
	"github.com/gatehouse-mcp/gatehouse/plugins/stuckbot"
	"github.com/gatehouse-mcp/gatehouse/sdk"
)

func TestCommittedDashboardsAreCurrent(t *testing.T) {
	committed, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	assert.Len(t, committed, len(boards))
	for _, b := range boards {
		want, err := b.encode()
		require.NoError(t, err)
		got, err := os.ReadFile(b.path())
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run: go generate ./charts/...")
	}
}

func TestOnlyWaitingToolsAreLeftOutOfLatency(t *testing.T) {
	pattern := regexp.MustCompile("^(?:" + waitingTools + ")$")
	for _, folder := range []sdk.Plugin{steerd.Plugin(), stuckbot.Plugin()} {
		p, err := manifest.Load(folder)
		require.NoError(t, err)
		for _, operation := range p.Operations {
			assert.Equal(t, operation.MaxWaits > 0, pattern.MatchString(operation.Name), operation.Name)
		}
	}
	alerts, err := os.ReadFile("../gatehouse/alerts.yaml")
	require.NoError(t, err)
	assert.Contains(t, string(alerts), notWaiting)
	assert.Contains(t, string(alerts), failed)
}
