package handoff

import (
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
		if err := CheckPattern(c.Pattern); err != nil {
			return err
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

// maxPatternSteps bounds a compiled pattern, since matching takes time in
// proportion to it. Every pattern without counted repeats fits.
const maxPatternSteps = 2100

// CheckPattern refuses a regular expression that is too costly to match. A
// pattern that is not one is fine: it is searched for as text.
func CheckPattern(pattern string) error {
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxPatternSteps {
			return fmt.Errorf("a pattern expands to more than %d steps; use smaller {n} repeats", maxPatternSteps)
		}
	}
	return nil
}
