package policy

import (
	"errors"
	"regexp"

	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
	"github.com/maypok86/otter/v2"
)

// CEL prices a match after it has run, and by the pattern's length, though a
// short pattern such as .{400} is a long program. This file prices it first, by the program.

const (
	// maxPattern is the most instructions in a regular expression.
	maxPattern = 500
	// stepsPerCost is how many steps of a match are one unit of cost.
	stepsPerCost = 40
)

type pattern struct {
	*regexp.Regexp
	size int
}

var patterns = otter.Must(&otter.Options[string, pattern]{MaximumSize: 256})

// priceMatch returns a match's compiled pattern and its cost.
func priceMatch(operands []ref.Val) (_ pattern, cost uint64, _ error) {
	text, isText := operands[0].(types.String)
	source, isSource := operands[1].(types.String)
	if !isText || !isSource || len(source) > maxCondition {
		return pattern{}, 0, errors.New("matches takes text and a short pattern")
	}
	compiled, known := patterns.GetIfPresent(string(source))
	if !known {
		var err error
		if compiled.Regexp, err = types.CompileRegexWithLimit(string(source), maxPattern); err != nil {
			return pattern{}, 0, err
		}
		compiled.size, _ = types.RegexProgramSize(string(source)) // it has just compiled
		patterns.Set(string(source), compiled)
	}
	return compiled, uint64(1 + (len(text)+1)*compiled.size/stepsPerCost), nil
}

func boundMatches(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, isCall := step.(interpreter.InterpretableCall)
	if !isCall || call.Function() != overloads.Matches {
		return step, nil
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(operands ...ref.Val) ref.Val {
		compiled, cost, err := priceMatch(operands)
		switch {
		case err != nil:
			return types.WrapErr(err)
		case cost > maxCost:
			return types.NewErr("a match is over the cost limit")
		}
		return types.Bool(compiled.MatchString(string(operands[0].(types.String))))
	}), nil
}

// textCost prices the calls that read all of a text.
type textCost struct{}

// CallCost implements CEL's estimator of actual costs. Nil leaves a call to CEL's own.
func (textCost) CallCost(function, _ string, operands []ref.Val, _ ref.Val) *uint64 {
	if function == overloads.Size && len(operands) == 1 { // it counts characters
		text, _ := operands[0].(types.String)
		return new(uint64(1 + len(text)/100))
	}
	if function != overloads.Matches || len(operands) != 2 {
		return nil
	}
	_, cost, _ := priceMatch(operands)
	return &cost
}
