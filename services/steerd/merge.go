package steerd

import (
	"strings"

	"gorm.io/gorm"
)

// Pages go by id, which never changes while someone pages. An index gives that
// order for one value of a column, but not for a range or a set of them. Such a
// list is merged from the newest records of each value, so that its cost follows
// the number of values and not the number of records.

// idsWhere narrows a page's query to the records whose column has this value, and
// selects their ids. It leaves page as it is.
func idsWhere(page *gorm.DB, column string, value any) *gorm.DB {
	return page.Session(&gorm.Session{}).Select("id").Where(column+" = ?", value)
}

// idsAmong is [idsWhere] for all the values that a query selects, under the name "item".
func (s *session) idsAmong(page *gorm.DB, column string, items *gorm.DB, paging Paging) *gorm.DB {
	ofItem := func() *gorm.DB { return idsWhere(page, column, gorm.Expr("items.item")) }
	// Only the values with the newest records can have any on the page.
	leading := s.db.Raw("SELECT item FROM (?) items ORDER BY (?) DESC NULLS LAST LIMIT ?",
		items, ofItem().Limit(1), paging.rows())
	if s.postgres {
		return s.db.Raw("SELECT ids.id FROM (?) items, LATERAL (?) ids", leading, ofItem())
	}
	// SQLite has no LATERAL, but a table function may refer to the row before it.
	return s.db.Raw("SELECT ids.value AS id FROM (?) items, json_each((SELECT json_group_array(id) FROM (?))) ids",
		leading, ofItem())
}

// merge returns the query of a page of a table, from the newest ids that any of the parts select.
func (s *session) merge(table string, paging Paging, parts ...*gorm.DB) *gorm.DB {
	var selects []string
	var args []any
	for _, part := range parts {
		selects = append(selects, "SELECT id FROM (?) part")
		args = append(args, part)
	}
	union := s.db.Raw(strings.Join(selects, " UNION "), args...)
	newest := s.db.Raw("SELECT id FROM (?) parts ORDER BY id DESC LIMIT ?", union, paging.rows())
	return s.from(table).Where("id IN (?)", newest).Order("id DESC")
}
