package steerd

import (
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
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
	newest := idsWhere(page, column, gorm.Expr("items.item")).Limit(1)
	return s.idsOfLeaders(page, column, s.db.Raw("SELECT item, (?) AS newest FROM (?) items", newest, items), paging)
}

// idsUpTo is [idsWhere] for all the days up to last. It steps through the index
// from one day's newest record to the next day's, where DISTINCT reads every record.
func (s *session) idsUpTo(page *gorm.DB, column, last string, paging Paging) *gorm.DB {
	// A subquery gives one value, so a step is the ten characters of a day, then an id.
	step := func(condition string, args ...any) *gorm.DB {
		return page.Session(&gorm.Session{}).Select(column+" || id").Where(column+condition, args...).Limit(1).
			Order(clause.OrderByColumn{Column: clause.Column{Name: column}, Desc: true, Reorder: true}).Order("id DESC")
	}
	days := s.db.Raw(`WITH RECURSIVE steps (step) AS (SELECT (?) UNION ALL SELECT (?) FROM steps WHERE step IS NOT NULL)
		SELECT substr(step, 1, 10) AS item, substr(step, 11) AS newest FROM steps WHERE step IS NOT NULL`,
		step(" <= ?", last), step(" < substr(step, 1, 10)"))
	return s.idsOfLeaders(page, column, days, paging)
}

// idsOfLeaders takes each value as "item" with the id of its "newest" record. Only
// the values with the newest records can have any on the page.
func (s *session) idsOfLeaders(page *gorm.DB, column string, items *gorm.DB, paging Paging) *gorm.DB {
	leaders := s.db.Raw("SELECT item FROM (?) candidates ORDER BY newest DESC NULLS LAST LIMIT ?", items, paging.rows())
	ids := idsWhere(page, column, gorm.Expr("leaders.item"))
	if s.postgres {
		return s.db.Raw("SELECT ids.id FROM (?) leaders, LATERAL (?) ids", leaders, ids)
	}
	// SQLite has no LATERAL, but a table function may refer to the row before it.
	return s.db.Raw("SELECT ids.value AS id FROM (?) leaders, json_each((SELECT json_group_array(id) FROM (?))) ids",
		leaders, ids)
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
