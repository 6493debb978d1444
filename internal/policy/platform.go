package policy

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
	"github.com/gatehouse-mcp/gatehouse/policies"
)

// patternColumns are those before the condition.
const patternColumns = 8

// Platform is the operator's rules, which bind every team.
type Platform []Rule

// LoadPlatform reads every .csv file in dir, or the shipped rules if dir is "".
func LoadPlatform(dir string) (Platform, error) {
	if dir == "" {
		return parsePlatform("platform.csv", policies.Platform)
	}
	var platform Platform
	if err := eachFile(dir, []string{".csv"}, func(name string, data []byte) error {
		rules, err := parsePlatform(name, data)
		platform = append(platform, rules...)
		return err
	}); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(platform, func(rule Rule) bool { return !rule.Deny }) {
		return nil, fmt.Errorf(
			"no .csv file in %s allows anything; the folder replaces the shipped rules, so start from a copy of policies/platform.csv", dir)
	}
	return platform, nil
}

func parsePlatform(name string, data []byte) (Platform, error) {
	reader := csv.NewReader(strings.NewReader(yamlfile.Text(data)))
	reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.LazyQuotes = '#', -1, true, true
	var platform Platform
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return platform, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, column := range record {
			record[i] = strings.TrimSpace(column)
			if i < patternColumns {
				record[i] = strings.ToLower(strings.Join(strings.Fields(column), ""))
			}
		}
		for len(record) > 0 && record[len(record)-1] == "" {
			record = record[:len(record)-1]
		}
		if len(record) == 0 || strings.HasPrefix(record[0], "#") {
			continue
		}
		line, _ := reader.FieldPos(0)
		rule, err := parseRule(record)
		rule.Source = fmt.Sprintf("%s:%d", name, line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Source, err)
		}
		platform = append(platform, rule)
	}
}

func parseRule(record []string) (Rule, error) {
	var when string
	if len(record) > patternColumns+1 {
		return Rule{}, errors.New(`too many columns; put a condition that has commas in "double quotes", with 'single quotes' inside`)
	} else if len(record) > patternColumns {
		record, when = record[:patternColumns], record[patternColumns]
	}
	if len(record) != patternColumns || record[0] != "p" || slices.Contains(record, "") {
		return Rule{}, errors.New(`expected eight columns between commas: "p, role, environment, product, door, access, operation, effect"`)
	}
	rule := Rule{
		Role: record[1], Environment: record[2], Product: record[3], Door: record[4], Access: record[5], Name: record[6],
		Deny: record[7] == "deny", When: when,
	}
	if !rule.Deny && record[7] != "allow" {
		return rule, fmt.Errorf("the effect is %q; expected allow or deny", record[7])
	}
	if !rule.Deny && when != "" {
		return rule, errors.New("only a deny rule can have a condition")
	}
	return rule, cmp.Or(
		checkColumn("role", rule.Role, Roles),
		checkColumn("door", rule.Door, []Door{MCP, REST}),
		checkColumn("access", rule.Access, []plugin.Access{plugin.Read, plugin.Write, plugin.Dangerous}),
	)
}

// checkColumn refuses an alternative that can never match, since a misspelt
// deny rule would silently allow.
func checkColumn[S ~string](column, pattern string, values []S) error {
	for alternative := range strings.SplitSeq(pattern, "|") {
		if !slices.ContainsFunc(values, func(value S) bool { return like(string(value), alternative) }) {
			return fmt.Errorf("the %s %q is none of %v", column, alternative, values)
		}
	}
	return nil
}

// Check refuses a deny rule that is misspelt, or fails [Rule.Check]. One folder
// may serve several installations, so the usual environments always count as known.
func (p Platform) Check(environments []string, plugins []*plugin.Plugin) error {
	var products []string
	for _, loaded := range plugins {
		products = append(products, loaded.Name)
	}
	for _, rule := range p {
		if !rule.Deny {
			continue
		}
		err := cmp.Or(checkColumn("product", rule.Product, products), rule.Check(plugins...))
		unknown := checkColumn("environment", rule.Environment, append([]string{"local", "staging", "production"}, environments...))
		if unknown != nil && !strings.Contains(rule.Environment, "*") {
			err = fmt.Errorf("%w; end the name of another installation's with *", unknown)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", rule.Source, err)
		}
	}
	return nil
}
