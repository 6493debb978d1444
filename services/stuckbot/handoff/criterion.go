package handoff

import (
	"errors"
	"fmt"
	"iter"
	"regexp/syntax"
	"strconv"
)

// Stage is a part of the work that is verified on its own.
type Stage string

// The stages, in their order.
const (
	Blocker Stage = "blocker"
	Task    Stage = "task"
)

// Method is how a criterion is checked.
type Method string

// The methods.
const (
	Command       Method = "command"
	TestSuite     Method = "test_suite"
	LogMatch      Method = "log_match"
	Artifact      Method = "artifact"
	ExternalCheck Method = "external_check"
	Manual        Method = "manual"
)

// Criterion is one check that a stage must pass.
//
//nolint:lll // a struct tag cannot be wrapped
type Criterion struct {
	Key              string `json:"key,omitempty" pattern:"^[a-z0-9][a-z0-9_-]{0,31}$" doc:"Short lower-case name; default b1, b2, t1 and so on"`
	Description      string `json:"description" minLength:"1" maxLength:"2000"`
	Method           Method `json:"method" enum:"command,test_suite,log_match,artifact,external_check,manual" doc:"manual waits for a person"`
	Expected         string `json:"expected" minLength:"1" maxLength:"2000" doc:"The passing result, in words"`
	Command          string `json:"command,omitempty" maxLength:"2000" doc:"command: what must be run"`
	ExpectedExitCode int    `json:"expected_exit_code,omitempty" doc:"command: default 0"`
	Pattern          string `json:"pattern,omitempty" maxLength:"1000" doc:"log_match: text or regex to find"`
	URL              string `json:"url,omitempty" maxLength:"2000" doc:"external_check: what must be checked"`
}

// Criteria yields every criterion with its stage, the blocker's first.
func (p *Package) Criteria() iter.Seq2[Stage, *Criterion] {
	return func(yield func(Stage, *Criterion) bool) {
		for i := range p.BlockerCriteria {
			if !yield(Blocker, &p.BlockerCriteria[i]) {
				return
			}
		}
		for i := range p.TaskCriteria {
			if !yield(Task, &p.TaskCriteria[i]) {
				return
			}
		}
	}
}

// Normalize checks the rules that the schema cannot express, and gives every
// criterion a key. Its errors are for the package's author.
func (p *Package) Normalize() error {
	p.SchemaVersion = "1"
	if p.Mode != BlockerOnly && len(p.TaskCriteria) == 0 {
		return fmt.Errorf("mode %s needs at least one entry in task_criteria", p.Mode)
	}
	taken := map[string]bool{}
	for _, c := range p.Criteria() {
		if c.Key != "" && taken[c.Key] {
			return fmt.Errorf("two criteria have the key %q", c.Key)
		}
		taken[c.Key] = true
		if size := Searchable(c.Pattern); size > 0 && size < shortExcerpt {
			return errors.New("a criterion's pattern is too costly to match; use smaller {n} repeats")
		}
	}
	position := map[Stage]int{}
	for stage, c := range p.Criteria() {
		position[stage]++
		for n := position[stage]; c.Key == ""; n++ {
			if key := string(stage[:1]) + strconv.Itoa(n); !taken[key] {
				c.Key, taken[key] = key, true
			}
		}
	}
	return nil
}

// Matching takes time in proportion to a compiled pattern's size times the text's
// length, and a team's other writes wait for it.
const (
	maxMatchCost = 5_000_000
	shortExcerpt = 2000 // bytes that any accepted pattern can search
)

// Searchable returns how many bytes a pattern may search as a regular expression.
// It is 0 for a pattern that is not one, which is only searched for as text.
func Searchable(pattern string) int {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return max(1, maxMatchCost/len(program.Inst))
}
