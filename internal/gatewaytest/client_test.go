package gatewaytest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMustTakesOnlyAResult(t *testing.T) {
	const success = `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`
	require.NoError(t, Response{Status: 200, Body: success}.checkSuccess())
	require.Error(t, Response{Status: 502, Body: success}.checkSuccess())
	for _, body := range []string{
		"", "<html>Bad Gateway</html>", success + "}", `{}`, `{"result":null}`, `{"result":{}}`,
		`{"error":{"code":-32602}}`, `{"result":{"isError":true,"content":[]}}`,
	} {
		require.Error(t, Response{Status: 200, Body: body}.checkSuccess(), body)
	}
}
