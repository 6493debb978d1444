package policy

import (
	"context"

	"github.com/maypok86/otter/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// maxPending is how many conditions an explanation names.
const maxPending = 5

// trial is the arguments' side of the Casbin requests about one call.
type trial struct {
	policy    *Policy
	operation *plugin.Operation
	arguments schema.Arguments

	// input is made when the first condition needs it.
	input *input

	// These are about the current layer.
	spent   work
	pending []string // the conditions that were met without arguments
	failure error
}

// nextLayer gives a layer's rules an allowance of their own.
func (t *trial) nextLayer() { t.spent, t.pending, t.failure = work{}, nil, nil }

// holds is the Casbin function. Only deny rules have conditions, so one that
// cannot be evaluated holds.
func (t *trial) holds(expression string) bool {
	if t.arguments == nil {
		if len(t.pending) < maxPending {
			t.pending = append(t.pending, expression)
		} else {
			t.pending[maxPending-1] = "others"
		}
		return false
	}
	var holds bool
	if t.failure == nil {
		holds, t.failure = t.evaluate(expression)
	}
	return holds || t.failure != nil
}

func (t *trial) evaluate(expression string) (bool, error) {
	compiler, err := load(t.policy.compilers, t.operation.Name, func() (*compiler, error) { return newCompiler(t.operation) })
	if err != nil {
		return false, err
	}
	key := conditionKey{t.operation.Name, expression}
	compiled, err := load(t.policy.conditions, key, func() (*condition, error) { return compiler.compile(expression) })
	if err != nil {
		return false, err
	}
	if t.input == nil {
		converted, err := newInput(t.arguments, compiler.root)
		if err != nil {
			return false, err
		}
		t.input = converted
	}
	return compiled.holds(t.input, &t.spent)
}

type conditionKey struct{ operation, expression string }

// load returns what a cache holds under the key, and makes it if need be.
func load[K comparable, V any](cache *otter.Cache[K, V], key K, build func() (V, error)) (V, error) {
	return cache.Get(context.Background(), key, otter.LoaderFunc[K, V](func(context.Context, K) (V, error) { return build() }))
}
