package telemetry_test

import (
	"bytes"
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

func TestACallIsOneLineOfJSONWhateverItsTexts(t *testing.T) {
	var out bytes.Buffer
	log := telemetry.NewDirectLog(&out).Calls("local", "notes", `a"b`, "c1")
	log.Write(time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC), &telemetry.Call{
		Tool: "list", Outcome: "internal", Door: "mcp", RequestID: `r\`, Address: netip.MustParseAddr(`fe80::1%"x`),
		Took: time.Millisecond, InBackend: time.Microsecond, Replayed: true, TraceID: "t1", Cause: errors.New("one\n{\"two\":\xff}"),
	})
	require.Equal(t, 1, strings.Count(out.String(), "\n"))
	require.JSONEq(t, `{"time":"2030-01-02T03:04:05.000000006Z","level":"ERROR","msg":"call","environment":"local","product":"notes",
		"team":"a\"b","credential":"c1","tool":"list","outcome":"internal","door":"mcp","request_id":"r\\","address":"fe80::1",
		"duration_us":1000,"backend_us":1,"replayed":true,"trace_id":"t1","cause":"one\n{\"two\":\ufffd}"}`, out.String())
}
