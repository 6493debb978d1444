package stuckbot

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// object is the text of a JSON object, or empty. It is stored and sent unparsed.
type object string

func (o object) MarshalJSON() ([]byte, error) { return []byte(o), nil }

func (o *object) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*o = object(data)
	}
	return nil
}

func (object) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

func (o object) within(limit int, name string) error {
	if len(o) > limit {
		return chassis.TooLarge.Errorf("%s may be at most %d KB as JSON.", name, limit>>10).With("max_bytes", limit)
	}
	return nil
}

// encode takes only this package's own types, so failure is a bug.
func encode(value any) object {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return object(strings.TrimSpace(text.String()))
}

// set is a list without repeats, stored as a JSON array.
type set []string

func (s set) has(member string) bool { return slices.Contains(s, member) }

func (s set) with(members ...string) set {
	union := append(set{}, s...)
	for _, member := range members {
		if !union.has(member) {
			union = append(union, member)
		}
	}
	return union
}

func (s set) without(member string) set {
	return slices.DeleteFunc(s.with(), func(other string) bool { return other == member })
}

// includes is the SQL condition that the set in a column has a member.
func includes(column, member string) clause.Expr {
	return clause.Expr{SQL: "REPLACE(" + column + ", ?, '') <> " + column, Vars: []any{string(encode(member))}}
}

// subsetOf is the SQL condition that the set in a column has no other members.
func subsetOf(column string, members []string) clause.Expr {
	rest := clause.Expr{SQL: column}
	for _, member := range members {
		rest = clause.Expr{SQL: "REPLACE(" + rest.SQL + ", ?, '')", Vars: append(rest.Vars, string(encode(member)))}
	}
	rest.SQL += ` NOT LIKE '%"%'`
	return rest
}

// orNil makes an empty text null.
func orNil[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}
