package handoff

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// verbatim is a field with several JSON shapes. Its schema checks it, and it is
// stored as it came.
type verbatim struct{ json.RawMessage }

// Step is a piece of finished work: a text, or a text with pointers to it.
type Step struct{ verbatim }

// DetailedStep is the longer shape of a [Step].
type DetailedStep struct {
	What     string   `json:"what" minLength:"1" maxLength:"5000"`
	Pointers []string `json:"pointers,omitempty" nullable:"false" maxItems:"50" maxLength:"2000" doc:"Paths, commits or URLs"`
}

// Schema implements [huma.SchemaProvider].
func (Step) Schema(r huma.Registry) *huma.Schema {
	return anyOf(text(1, 5000), r.Schema(reflect.TypeFor[DetailedStep](), true, ""))
}

// Repro is a way to reproduce the blocker: a text, or a list of steps.
type Repro struct{ verbatim }

// Schema implements [huma.SchemaProvider].
func (Repro) Schema(huma.Registry) *huma.Schema {
	return anyOf(text(0, 20000), &huma.Schema{Type: huma.TypeArray, Items: text(0, 5000), MaxItems: new(100)})
}

// IsZero has a null left out of the stored package, as every other field's is.
func (r Repro) IsZero() bool { return len(r.RawMessage) == 0 || string(r.RawMessage) == "null" }

// Scalar is a string, a number or a boolean.
type Scalar struct{ verbatim }

// Schema implements [huma.SchemaProvider].
func (Scalar) Schema(huma.Registry) *huma.Schema {
	return anyOf(text(0, 2000), &huma.Schema{Type: huma.TypeNumber}, &huma.Schema{Type: huma.TypeBoolean})
}

func anyOf(shapes ...*huma.Schema) *huma.Schema { return &huma.Schema{AnyOf: shapes} }

func text(shortest, longest int) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString, MaxLength: &longest}
	if shortest > 0 {
		schema.MinLength = &shortest
	}
	return schema
}
