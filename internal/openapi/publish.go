package openapi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/schema"
)

// publish finishes a schema in place, into the form that every client takes.
func publish(s object) object {
	if listConstants(s); s["nullable"] == true {
		allowNull(s)
	}
	delete(s, "nullable")
	delete(s, omitted)
	if formatAddsNothing(s) {
		delete(s, "format")
	}
	if s["items"] == nil && slices.Contains(types(s), "array") {
		s["items"] = object{}
	}
	properties, awkward := as[object](s["properties"]), as[object](s["patternProperties"])
	needed := slices.DeleteFunc(required(s), func(name string) bool {
		return as[object](properties[name])[omitted] == true || properties[name] == nil && awkward == nil && s["additionalProperties"] == false
	})
	if as[[]any](s["required"]) != nil {
		setRequired(s, needed)
	}
	for name, property := range properties {
		switch {
		case as[object](property)[omitted] == true:
			delete(properties, name)
		case !schema.SafeName(name): // a pattern says the same, and clients refuse no pattern
			awkward = overlay(awkward, object{"^" + regexp.QuoteMeta(name) + "$": property}, "")
			s["patternProperties"] = awkward
			delete(properties, name)
		}
	}
	for _, part := range schema.Parts(s) {
		if part, ok := part.(object); ok {
			publish(part)
		}
	}
	return s
}

// formatAddsNothing reports whether a number's format is the widest of its type.
// A string's is kept, since it says what the string holds.
func formatAddsNothing(s object) bool {
	widest := map[string]string{"int64": "integer", "double": "number"}[as[string](s["format"])]
	return slices.Contains(types(s), widest) && !slices.Contains(types(s), "string")
}

// listConstants turns variants that are only named constants into an enum, which is far shorter.
func listConstants(s object) {
	var values []any
	var meanings []string
	for _, variant := range variants(s) {
		value, isConstant := variant["const"]
		if !isConstant || len(overlay(nil, variant, "description")) > 1 {
			return
		}
		values = append(values, value)
		if meaning := as[string](variant["description"]); meaning != "" && (s["enum"] == nil || slices.Contains(schema.Strings(s["enum"]), schema.Text(value))) {
			meanings = append(meanings, schema.Text(value)+": "+strings.TrimSuffix(meaning, "."))
		}
	}
	if values == nil {
		return
	}
	if delete(s, "anyOf"); s["enum"] != nil {
		values = common(values, as[[]any](s["enum"]))
	}
	s["enum"] = values
	if meanings != nil {
		s["description"] = prose(sentences(as[string](s["description"]), strings.Join(meanings, "; ")))
	}
}

func allowNull(s object) {
	if names := types(s); len(names) > 0 && !slices.Contains(names, "null") {
		setTypes(s, append(names, "null"))
	}
	if value, ok := s["const"]; ok {
		s["enum"] = []any{value}
		delete(s, "const")
	}
	if choices := as[[]any](s["enum"]); choices != nil && !slices.Contains(choices, nil) {
		s["enum"] = append(slices.Clip(choices), nil)
	}
	if choices := variants(s); choices != nil && !slices.ContainsFunc(choices, isNull) {
		s["anyOf"] = list(append(choices, object{"type": "null"}))
	}
}

// formatsInWords are the formats that a model must know of to write a value.
var formatsInWords = map[string]string{"date": "YYYY-MM-DD", "date-time": "RFC 3339", "unix-time": "Unix time", "byte": "Base64"}

// spellOut repeats an argument's format, bounds and default in its description,
// unless that has them: some clients hide those keywords from the model.
func spellOut(s object) {
	description := as[string](s["description"])
	var facts []string
	add := func(format, value string) {
		if value != "" && !strings.Contains(strings.ToLower(description), strings.ToLower(value)) {
			facts = append(facts, fmt.Sprintf(format, value))
		}
	}
	add("%s", formatsInWords[as[string](s["format"])])
	for _, bound := range [][2]string{
		{"minimum", "at least %s"}, {"exclusiveMinimum", "over %s"}, {"maximum", "at most %s"}, {"exclusiveMaximum", "under %s"}, {"maxItems", "at most %s items"},
	} {
		if limit := word(s[bound[0]]); len(limit) < 10 && (bound[0] != "minimum" || limit != "0" && limit != "1") { // others go without saying
			add(bound[1], limit)
		}
	}
	if s["default"] != nil {
		add("default %s", schema.Text(s["default"]))
	}
	if len(facts) > 0 {
		text := strings.Join(facts, ", ")
		s["description"] = sentences(description, strings.ToUpper(text[:1])+text[1:]+".")
	}
}
