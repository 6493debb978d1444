package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pb33f/jsonschema/v6"
	"github.com/pb33f/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// maxProblems keeps an error short enough for a model to act on.
const maxProblems = 10

var english = message.NewPrinter(language.English)

// invalid turns the validator's tree of causes into a short list of problems.
func (s *Schema) invalid(err error) error {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	var problems []Problem
	s.collect(root, func(location []string, message string) bool {
		problems = append(problems, Problem{fmt.Sprintf("%.120s", strings.Join(location, ".")), fmt.Sprintf("%.600s", message)})
		return len(problems) < maxProblems
	})
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message)) })
	return Invalid(slices.Compact(problems)...)
}

// collect reports each leaf of the tree until add returns false.
func (s *Schema) collect(cause *jsonschema.ValidationError, add func(location []string, message string) bool) bool {
	at := slices.Clip(cause.InstanceLocation)
	each := func(names []string, message string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !add(append(at, name), message) })
	}
	switch failure := cause.ErrorKind.(type) {
	case *kind.Required:
		return each(failure.Missing, "is required")
	case *kind.AdditionalProperties:
		return each(failure.Properties, "is unknown; the fields here are: "+cmp.Or(sortedNames(s.shape.at(at).Properties), "none"))
	case *kind.Pattern: // the library's message would repeat the whole value
		return add(at, "must match "+failure.Want)
	case *kind.MinLength:
		return add(at, fmt.Sprintf("has %d characters; at least %d are needed", failure.Got, failure.Want))
	case *kind.MaxLength:
		return add(at, fmt.Sprintf("has %d characters; the limit is %d", failure.Got, failure.Want))
	}
	if len(cause.Causes) == 0 {
		return add(at, cause.ErrorKind.LocalizedString(english))
	}
	// Of several variants, those of the value's own type say what is really wrong.
	causes := slices.DeleteFunc(slices.Clone(cause.Causes), func(variant *jsonschema.ValidationError) bool {
		_, wrongType := variant.ErrorKind.(*kind.Type)
		return wrongType && len(variant.InstanceLocation) == len(at)
	})
	if len(causes) == 0 {
		causes = cause.Causes
	}
	return !slices.ContainsFunc(causes, func(child *jsonschema.ValidationError) bool { return !s.collect(child, add) })
}

func (s *Shape) at(location []string) *Shape {
	for _, step := range location {
		s = cmp.Or(s.Properties[step], s.Elements)
		if s == nil {
			return &Shape{}
		}
	}
	return s
}
