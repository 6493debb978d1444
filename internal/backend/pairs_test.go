package backend

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestPairsAreWrittenAsTheStandardLibraryWritesThem(t *testing.T) {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("ab +&=%#[é\n")), 0, 3, -1)
	testbed.Check(t, 500, func(t *rapid.T) {
		var ours pairs
		theirs := url.Values{}
		for _, pair := range rapid.SliceOf(rapid.SliceOfN(word, 2, 2)).Draw(t, "pairs") {
			ours.add(pair[0], pair[1])
			theirs.Add(pair[0], pair[1])
		}
		require.Equal(t, theirs.Encode(), string(ours.appendTo(nil, "+")))
		require.Equal(t, strings.ReplaceAll(theirs.Encode(), "+", "%20"), string(ours.appendTo(nil, "%20")))
	})
}
