package mcp

import (
	"bytes"
	"context"
	"iter"
	"strconv"

	"github.com/gatehouse-mcp/gatehouse/internal/caller"
	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
)

// listTTL is how many milliseconds a client may keep a list. Calls are always
// authorized afresh, so a stale list grants nothing.
const listTTL = 60_000

// catalog is an endpoint's tools, or its prompts.
type catalog struct {
	name    string
	entries []entry
}

type entry struct {
	operation *gateway.Operation
	described []byte
}

func (c *catalog) allowed(who *caller.Caller) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, entry := range c.entries {
			if entry.operation.Allows(who, policy.MCP) && !yield(entry.described) {
				return
			}
		}
	}
}

// list shows exactly what the pipeline would authorize, in one page.
func (d *Door) list(ctx context.Context, out []byte, x *exchange, m *message, listed *catalog) ([]byte, *failure) {
	if err := d.endpoint.LimitListing(x.Request); err != nil {
		return out, x.refuse(err)
	}
	size := 0
	for described := range listed.allowed(x.Caller) {
		size += len(described) + 1
	}
	if refusal := d.reserve(ctx, x, size); refusal != nil {
		return out, refusal
	}
	out = append(appendHead(out, m, size), `{"`+listed.name+`":[`...)
	for described := range listed.allowed(x.Caller) {
		out = append(append(out, described...), ',')
	}
	out = append(bytes.TrimSuffix(out, []byte(",")), ']')
	if m.modern {
		out = append(strconv.AppendInt(append(out, `,"ttlMs":`...), listTTL, 10), `,"cacheScope":"private"`...)
	}
	return d.appendEnd(out, m, false), nil
}
