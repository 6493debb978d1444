package gateway_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

// FuzzCredentials requires that only the key itself gets in, however a header is
// spelled, and that no refusal repeats the secret.
func FuzzCredentials(f *testing.F) {
	g := gatewaytest.StartNotes(f, gatewaytest.Echo, "limits: off")
	shared := g.Key("local", "notes", policy.Service, realm.KeySpec{})
	for _, seed := range []string{
		"Bearer KEY", "bearer \tKEY ", "Basic KEY", "Bearer KEYa", "Bearer note_KEY", "Bearer note__", "Bearer note_local_",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		client := shared
		client.T, header = t, strings.ReplaceAll(header, "KEY", shared.Secret)
		if !httpguts.ValidHeaderFieldValue(header) || len(header) > 16<<10 {
			return
		}
		response, words := client.REST("GET", "/api/notes", "", "Authorization", header), strings.Fields(header)
		if response.Status != http.StatusUnauthorized {
			require.Equal(t, []string{"bearer", shared.Secret}, append([]string{strings.ToLower(words[0])}, words[1:]...))
		}
		require.NotContains(t, response.Body, shared.Secret[len("note_local_"):][:8])
	})
}
