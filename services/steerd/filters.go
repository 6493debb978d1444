package steerd

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// filter narrows a list's query. Each filter that is given must equal the column
// of its name, unless it is tagged narrow and so left to that hook.
func (r *resource[T, F]) filter(s *session, in *F, query *gorm.DB) (*gorm.DB, error) {
	for _, f := range r.filters {
		value := f.of(in)
		if choice, ok := value.(optionalBool); ok {
			value = choice.orNil()
		}
		if value == nil || value == "" {
			continue
		}
		if f.ref != "" {
			if err := s.mustExist(f.name, f.ref, value.(string)); err != nil {
				return nil, err
			}
		}
		if f.Tag.Get("narrow") == "" {
			query = query.Where(f.column+" = ?", value)
		}
	}
	if r.narrow == nil {
		return query, nil
	}
	return r.narrow(s, in, query)
}

// checkFilters refuses a filter that is empty or repeated. huma would pass over the
// value in silence, and the answer would look like that of the question asked.
func checkFilters(filters ...field) func(huma.Context, func(huma.Context)) {
	return chassis.Guard(func(ctx huma.Context) error {
		address := ctx.URL()
		query := address.Query()
		for _, f := range filters {
			switch values := query[f.name]; {
			case len(values) > 1 && !f.list():
				return chassis.Invalidf(f.name, "is given more than once; it takes %s", f.takes())
			case slices.Contains(values, ""):
				return chassis.Invalidf(f.name, "is empty; it takes %s, or leave it out", f.takes())
			}
		}
		return nil
	})
}

// takes says what a filter's value may be.
func (f field) takes() string {
	switch {
	case f.ref != "":
		return "one " + f.ref + "'s id"
	case f.Tag.Get("enum") != "":
		return "one of " + strings.ReplaceAll(f.Tag.Get("enum"), ",", ", ")
	case f.Tag.Get("format") == "date":
		return "a day as YYYY-MM-DD"
	case f.name == "userId":
		return userIDs
	}
	return "true or false"
}

// optionalBool is a query parameter that tells false from absent.
type optionalBool struct{ Value, Given bool }

func (optionalBool) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeBoolean} }
func (o *optionalBool) Receiver() reflect.Value        { return reflect.ValueOf(&o.Value).Elem() }
func (o *optionalBool) OnParamSet(given bool, _ any)   { o.Given = given }

func (o optionalBool) orNil() any {
	if !o.Given {
		return nil
	}
	return o.Value
}
