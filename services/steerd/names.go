package steerd

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// nameColumns holds the types whose name is not in the column "name".
var nameColumns = map[string]string{"cv": "title", "task": "title"}

// addNames sets the name beside each reference, such as ProjectName beside
// ProjectID, where the caller may read the type referred to.
func (r *resource[T, F]) addNames(s *session, rows ...*T) error {
	wanted := map[string]map[string][]reflect.Value{} // the fields to set, by type and id
	for _, row := range rows {
		for _, f := range r.fields {
			typeName, id := f.referent(row)
			if typeName == "" || !s.caller.HasScope(readScope(typeName)) {
				continue
			}
			if wanted[typeName] == nil {
				wanted[typeName] = map[string][]reflect.Value{}
			}
			beside := reflect.ValueOf(row).Elem().FieldByName(strings.TrimSuffix(f.Name, "ID") + "Name")
			wanted[typeName][id] = append(wanted[typeName][id], beside)
		}
	}
	for typeName, fields := range wanted {
		var found []struct{ ID, Name string }
		err := s.from(tableOf(typeName)).Select("id, "+cmp.Or(nameColumns[typeName], "name")+" AS name").
			Where("id IN ?", slices.Collect(maps.Keys(fields))).Scan(&found).Error
		if err != nil {
			return err
		}
		for _, record := range found {
			for _, beside := range fields[record.ID] {
				beside.SetString(record.Name)
			}
		}
	}
	return nil
}
