package manifest_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPluginThatWouldNotFitInMemoryIsRefused(t *testing.T) {
	const operation = "operations: {op: {route: GET /, scopes: a, arguments: {n: {schema: {enum: [%s1]}}}}}"
	_, err := folder(fmt.Sprintf(operation, "")+strings.Repeat("\n# padding", 1<<20), "").Load()
	assert.ErrorContains(t, err, "plugin.yaml is over the limit of 2 MiB")

	defer debug.SetMemoryLimit(debug.SetMemoryLimit(192 << 20))
	_, err = folder(fmt.Sprintf(operation, strings.Repeat("1,", 400_000)), "").Load()
	assert.ErrorContains(t, err, "over half of this process's 256 MiB")
	_, err = folder(fmt.Sprintf(operation, ""), "x-list: ["+strings.Repeat("1,", 400_000)+"]").Load()
	assert.ErrorContains(t, err, "over half of this process's 256 MiB")
}
