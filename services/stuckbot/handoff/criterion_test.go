package handoff_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"
)

func TestFilledKeysNeverCollideWithGivenOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.Permutation([]string{"", "", "", "", "b1", "b2", "b4", "t1", "t3"}).Draw(t, "keys")
		split := rapid.IntRange(1, len(keys)).Draw(t, "split")
		criteria := make([]handoff.Criterion, len(keys))
		for i, key := range keys {
			criteria[i].Key = key
		}
		p := handoff.Package{Mode: handoff.BlockerOnly, BlockerCriteria: criteria[:split], TaskCriteria: criteria[split:]}
		require.NoError(t, p.Normalize())
		seen := map[string]bool{"": true}
		for i, c := range criteria {
			require.False(t, seen[c.Key], c.Key)
			require.Contains(t, []string{"", c.Key}, keys[i])
			seen[c.Key] = true
		}
	})
}
