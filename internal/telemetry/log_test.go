package telemetry_test

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/telemetry"
)

func TestEachLineIsWrittenWholeOrCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log, flush := telemetry.NewLog(writer)
		var dropped atomic.Int64
		log.CountDropped(func() { dropped.Add(1) })
		const lines = 1000
		for range lines {
			log.Info(strings.Repeat("a", 10_000))
		}
		require.Positive(t, dropped.Load())
		go func() {
			time.Sleep(time.Second)
			flush()
			_ = writer.Close()
		}()
		written, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.EqualValues(t, lines, int64(strings.Count(string(written), "aaa\"}\n"))+dropped.Load())
		assert.Contains(t, string(written), fmt.Sprintf(`"lines":%d}`, dropped.Load()))
	})
}
