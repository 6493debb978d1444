package onboard_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gatehouse-mcp/gatehouse/internal/onboard"
)

func diff(t *testing.T, before, after string) string {
	var lines []string
	for _, c := range onboard.Diff(inspect(t, before, "").Plugin, inspect(t, after, "").Plugin) {
		lines = append(lines, fmt.Sprint(c.Kind, ": ", c.Message))
	}
	return strings.Join(lines, "\n")
}

// TestDiff gives each change in its breaking direction. The other must not be breaking.
func TestDiff(t *testing.T) {
	operation := func(fields string) string {
		if !strings.Contains(fields, "scopes") {
			fields = "scopes: a, " + fields
		}
		return "operations: {op: {route: GET /x, " + fields + "}}"
	}
	argument := func(s string) string { return operation("arguments: {q: {schema: " + s + "}}") }
	for _, c := range [][3]string{
		{"operations: {op: {route: GET /x, scopes: a}, more: {route: GET /y, scopes: a}}", operation(""), "the tool is removed"},
		{operation(""), operation("tool: false"), "the tool is removed, though the operation stays"},
		{operation(""), operation("read_only: false"), "it turns from read to write"},
		{operation("read_only: false"), operation("dangerous: true"), "it turns from write to dangerous"},
		{operation(""), operation("scopes: a and b"), "it needs more scopes: a and b, in place of a"},
		{operation("scopes: a or b"), operation("scopes: b"), "it needs more scopes: b, in place of a or b"},
		{operation("scopes: any"), operation(""), "it needs more scopes: a, in place of any"},
		{operation("credentials: [key, oauth]"), operation("credentials: [key]"), "oauth credentials can no longer call it"},
		{operation(""), operation("result: {drop: [x]}"), "its result loses x"},
		{operation("result: {keep: [x, y]}"), operation("result: {keep: [x]}"), "its result loses y"},
		{operation("") + "\npaths: {rest: /r}", operation(""), "REST is no longer served under /r"},
		{operation("") + "\nprompts: {p: {text: x}}", operation(""), "the prompt p is removed"},
		{argument("{}"), operation(""), "the argument q is removed"},
		{argument("{}"), operation("arguments: {q: {in: query, required: true}}"), "the argument q is now required"},
		{argument("{type: number}"), argument("{type: integer}"), "the argument q no longer takes number values"},
		{argument("{}"), argument("{type: string}"), "the argument q no longer takes all values"},
		{argument(`{type: [string, "null"]}`), argument("{type: string}"), "the argument q no longer takes null values"},
		{argument("{anyOf: [{type: string}, {type: integer}]}"), argument(
			"{anyOf: [{type: string, maxLength: 3}, {type: integer}]}"), "the argument q is narrowed, to maxLength 3"},
		{argument("{enum: [a, b]}"), argument("{enum: [a]}"), `the argument q no longer takes "b"`},
		{argument("{type: string}"), argument("{type: string, enum: [a]}"), `the argument q is now limited to "a"`},
		{argument("{maximum: 9007199254740993}"), argument(
			"{maximum: 9007199254740992}"), "the argument q is narrowed, to maximum 9007199254740992"},
		{argument("{}"), argument("{pattern: a}"), "the argument q is narrowed, to pattern a"},
		{argument("{type: array, items: {properties: {n: {}}}}"), argument(
			"{type: array, items: {properties: {n: {minimum: 1}}}}"), "the argument q[].n is narrowed, to minimum 1"},
		{argument(
			"{type: object}"), argument("{type: object, additionalProperties: false}"), "the argument q no longer takes other fields"},
	} {
		assert.Empty(t, diff(t, c[0], c[0]))
		assert.Equal(t, "breaking: "+c[2], diff(t, c[0], c[1]))
		assert.Regexp(t, `^additive: [^\n]*$`, diff(t, c[1], c[0]), c[2])
	}
	assert.Equal(t, "breaking: the argument q is now required",
		diff(t, operation(""), operation("arguments: {q: {in: query, required: true}}")))
	assert.Equal(t, []string{"other: its description changes", "other: q was fixed to 1, and is bound to team.id"},
		slices.Collect(strings.SplitSeq(diff(t,
			operation(
				"arguments: {q: {in: query, fixed: 1}}"), operation(
				"description: New., arguments: {q: {in: query, bind: team.id}}")), "\n")))
}
