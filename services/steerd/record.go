package steerd

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"strings"
	"time"

	"gorm.io/gorm/schema"
)

// Record is what every resource has. Ids are UUIDv7, so they sort by creation.
type Record struct {
	ID        string  `json:"id" readOnly:"true" format:"uuid" gorm:"primaryKey"`
	TeamID    string  `json:"-" gorm:"primaryKey"`
	CreatedAt instant `json:"createdAt" readOnly:"true" format:"date-time" gorm:"autoCreateTime:false"`
	UpdatedAt instant `json:"updatedAt" readOnly:"true" format:"date-time" gorm:"autoUpdateTime:false"`
}

func (r *Record) record() *Record { return r }

// recordOf returns the Record that row's type embeds.
func recordOf[T any](row *T) *Record { return any(row).(interface{ record() *Record }).record() }

// instant is a time that reads back in UTC, whatever the machine's zone.
type instant struct{ time.Time }

func (i instant) Value() (driver.Value, error) { return i.Time, nil }

func (i *instant) Scan(value any) error {
	stored, ok := value.(time.Time)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	i.Time = stored.UTC()
	return nil
}

// field is a field of a record or a filter. Besides the tags that huma and GORM
// read, these are Steerd's own:
//
//   - ref names the type of record that the field refers to, and refBy the field
//     that holds that type. XID then needs a field XName; see [resource.addNames].
//   - comparedWith names a field that this one is checked against.
//   - filled refuses a text that is only spaces.
//   - updateOnly keeps the field out of a create.
//   - narrow leaves a filter to the hook of that name.
//   - search puts the field's text in the search index, as the record's "name", a
//     "short" fact or other "text"; see [wordsByLevel].
type field struct {
	reflect.StructField

	name, column, ref, refBy string
}

// fieldsOf lists T's own fields, named by nameTag, leaving out embedded ones.
func fieldsOf[T any](nameTag string) (fields []field) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if !f.Anonymous && len(f.Index) == 1 {
			name, _, _ := strings.Cut(f.Tag.Get(nameTag), ",")
			fields = append(fields, field{
				StructField: f, name: name, ref: f.Tag.Get("ref"), refBy: f.Tag.Get("refBy"),
				column: schema.NamingStrategy{}.ColumnName("", f.Name),
			})
		}
	}
	return fields
}

// of returns the field's value in the struct that row points to, through any
// pointer. It is nil if either pointer is.
func (f field) of(row any) any {
	value := reflect.Indirect(reflect.ValueOf(row))
	if value.IsValid() {
		value = reflect.Indirect(value.FieldByIndex(f.Index))
	}
	if !value.IsValid() {
		return nil
	}
	return value.Interface()
}

// referent returns the type and id of the record that the field refers to in row.
// The type is empty if there is none.
func (f field) referent(row any) (typeName, id string) {
	id, isSet := f.of(row).(string)
	switch {
	case !isSet:
		return "", ""
	case f.refBy != "":
		return reflect.ValueOf(row).Elem().FieldByName(f.refBy).String(), id
	}
	return f.ref, id
}
