package policy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

const (
	// maxCondition is the length of the longest condition.
	maxCondition = 1000
	// maxCost is CEL's measure of the work that one call's conditions may take.
	maxCost = 200_000
	// maxValue is the most elements in a value that a condition builds in a loop.
	maxValue = 200_000
	// maxLoopTime ends a call's loops where CEL's measure underrates their work. It
	// is ten times what loops within maxCost usually take.
	maxLoopTime = 300 * time.Millisecond
)

// wholeValues has CEL measure all of a value. By itself it takes one that is a few levels deep for endless.
var wholeValues = []types.SizeCalculatorOption{
	types.SizeCalculatorMaxDepth(2 * schema.MaxDepth), types.SizeCalculatorMaxTraversal(maxValue),
}

// compiler type-checks conditions against one operation's schema.
type compiler struct {
	env  *cel.Env
	root *node
}

func newCompiler(operation *plugin.Operation) (*compiler, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	provider := &provider{Provider: registry, input: operation.Input, objects: map[string]*node{}}
	root := provider.node(operation.Input.Shape(), nil)
	env, err := cel.NewEnv(
		cel.CustomTypeProvider(provider),
		cel.Variable("args", root.celType),
		cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals()),
		cel.RegexProgramSizeLimit(maxPattern),
		cel.CostSizingStrategy(cost.AggregateSizingStrategy(wholeValues...)),
	)
	return &compiler{env, root}, err
}

// condition is a CEL expression over one operation's arguments, as "args".
type condition struct {
	program cel.Program
	loops   bool
	// names are the fields and strings that it mentions, each with its [plugin.Spelling.Letters].
	names map[string]string
}

func (c *compiler) compile(expression string) (*condition, error) {
	if len(expression) > maxCondition {
		return nil, fmt.Errorf("it is longer than %d bytes", maxCondition)
	}
	checked, issues := c.env.Compile(expression)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	if !checked.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("it gives %s, not true or false", checked.OutputType())
	}
	names := map[string]string{}
	mention := func(name string) {
		if letters := plugin.Spell(name).Letters(); letters != "" {
			names[name] = letters
		}
	}
	options := []cel.ProgramOption{
		cel.CostTracking(textCost{}), cel.CostLimit(maxCost), cel.CustomDecoratorV2(boundMatches), cel.InterruptCheckFrequency(1),
	}
	loops, builds := false, false
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		loops = loops || e.Kind() == ast.ComprehensionKind
		builds = builds || e.Kind() == ast.ListKind || e.Kind() == ast.MapKind || e.AsCall().FunctionName() == operators.Add
		if e.Kind() == ast.SelectKind {
			mention(e.AsSelect().FieldName())
		} else if text, ok := e.AsLiteral().(types.String); ok {
			mention(string(text))
		}
	}))
	if loops && builds { // only a loop's variable lets a value double again and again
		sizes := types.MemoryTrackerSizeCalculator(types.NewSizeCalculator(wholeValues...))
		options = append(options, cel.MemoryTracking(sizes), cel.MemoryLimit(maxValue))
	}
	program, err := c.env.Program(checked, options...)
	return &condition{program, loops, names}, err
}

// work is what conditions have taken so far.
type work struct {
	cost     uint64
	loopTime time.Duration
}

// holds evaluates the condition, and adds to the work.
func (c *condition) holds(in *input, spent *work) (bool, error) {
	if err := in.checkSpelling(c); err != nil {
		return false, err
	}
	value, details, err := c.run(in, spent)
	if err != nil {
		return false, err
	}
	spent.cost += *details.ActualCost()
	if spent.cost > maxCost {
		return false, errors.New("the conditions together are over the cost limit")
	}
	return value != types.False, nil
}

func (c *condition) run(in *input, spent *work) (ref.Val, *cel.EvalDetails, error) {
	if !c.loops {
		return c.program.Eval(in.variables)
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), maxLoopTime-spent.loopTime)
	defer cancel()
	value, details, err := c.program.ContextEval(ctx, in.variables)
	spent.loopTime += time.Since(start)
	if err != nil && ctx.Err() != nil {
		err = errors.New("its loops are over the time limit")
	}
	return value, details, err
}
