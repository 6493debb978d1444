package policy

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	// maxCondition is the length of the longest condition.
	maxCondition = 1000
	// maxCost is CEL's measure of the work that one call's conditions may take.
	maxCost = 200_000
)

// condition is a CEL expression over one operation's arguments, as "args".
type condition struct {
	program cel.Program
	root    *node
	// names are the fields and strings that it mentions, by their loose spelling.
	names map[string]string
}

// compileCondition type-checks an expression against the operation's schema.
func compileCondition(expression string, operation *plugin.Operation) (*condition, error) {
	if len(expression) > maxCondition {
		return nil, fmt.Errorf("it is longer than %d bytes", maxCondition)
	}
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	provider := &provider{Provider: registry, input: operation.Input, objects: map[string]*node{}}
	c := &condition{root: provider.node(operation.Input.Shape(), nil), names: map[string]string{}}
	env, err := cel.NewEnv(cel.CustomTypeProvider(provider), cel.Variable("args", c.root.celType),
		cel.CrossTypeNumericComparisons(true), cel.ASTValidators(cel.ValidateRegexLiterals()), cel.RegexProgramSizeLimit(500))
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("it gives %s, not true or false", checked.OutputType())
	}
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.SelectKind {
			c.names[loose(e.AsSelect().FieldName())] = e.AsSelect().FieldName()
		} else if text, ok := e.AsLiteral().(types.String); ok {
			c.names[loose(string(text))] = string(text)
		}
	}))
	c.program, err = env.Program(checked, cel.CostLimit(maxCost))
	return c, err
}

var separators = strings.NewReplacer("_", "", "-", "")

// loose is a name as a lenient backend might match it.
func loose(name string) string { return strings.ToLower(strings.ToUpper(separators.Replace(name))) }

// holds evaluates the condition, and returns what that cost.
func (c *condition) holds(arguments schema.Arguments) (_ bool, cost uint64, _ error) {
	args, err := c.convert(arguments, c.root)
	if err != nil {
		return false, 0, err
	}
	value, details, err := c.program.Eval(map[string]any{"args": args})
	if err != nil {
		return false, 0, err
	}
	return value != types.False, *details.ActualCost(), nil
}
