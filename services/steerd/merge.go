package steerd

import (
	"fmt"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// merger builds a page from several parts of a table.
//
// Pages go by id, which never changes while someone pages. An index gives that
// order for one value of a column, but not for a range or a set of them. Such a
// list is merged from the newest records of each value, so that its cost follows
// the number of values and not the number of records.
//
// Its methods take the list's query, which is ordered by id, and leave it as it is.
type merger struct {
	*session

	rows  int
	parts []*gorm.DB // each selects ids
}

func (s *session) merger(paging Paging) *merger { return &merger{session: s, rows: paging.rows()} }

// where narrows a copy of a query.
func where(query *gorm.DB, condition string, args ...any) *gorm.DB {
	return query.Session(&gorm.Session{}).Where(condition, args...)
}

// first limits a query to n rows. The number is in the text: were it a parameter,
// PostgreSQL would plan these long statements again for each call.
func (m *merger) first(n int, query *gorm.DB) *gorm.DB {
	return m.db.Raw(fmt.Sprintf("? LIMIT %d", n), query.Limit(-1))
}

// addEqual adds the records whose column has one value.
func (m *merger) addEqual(query *gorm.DB, column, value string) {
	m.parts = append(m.parts, m.first(m.rows, where(query, column+" = ?", value).Select("id")))
}

// addAmong adds the records whose column has any value that items selects, as "item".
func (m *merger) addAmong(query *gorm.DB, column string, items *gorm.DB) {
	newest := m.first(1, where(query, column+" = items.item").Select("id"))
	m.addLeaders(query, column, m.db.Raw("SELECT item, (?) AS newest FROM (?) items", newest, items))
}

// addEach adds all of a query's records, by their values of key, which are all of
// one length. It steps through the index from one value's newest record to the
// next value's, where DISTINCT would read every record. below is the comparison
// that the first step starts from, such as "<= ?", and bound its argument.
func (m *merger) addEach(query *gorm.DB, key, below, bound string) {
	// A subquery gives one column, so a step is a value and an id as one text.
	item, newest := fmt.Sprintf("substr(step, 1, %d)", len(bound)), fmt.Sprintf("substr(step, %d)", len(bound)+1)
	byKey := clause.OrderByColumn{Column: clause.Column{Name: key, Raw: true}, Desc: true, Reorder: true}
	step := func(condition string, args ...any) *gorm.DB {
		return m.first(1, where(query, key+" "+condition, args...).Select(key+" || id").Order(byKey).Order("id DESC"))
	}
	items := m.db.Raw(`WITH RECURSIVE steps (step) AS (SELECT (?) UNION ALL SELECT (?) FROM steps WHERE step IS NOT NULL)
		SELECT `+item+` AS item, `+newest+` AS newest FROM steps WHERE step IS NOT NULL`,
		step(below, bound), step("< "+item))
	m.addLeaders(query, key, items)
}

// addLeaders takes each value of key as "item", with the id of its "newest" record.
// Only the values with the newest records can have any on the page.
func (m *merger) addLeaders(query *gorm.DB, key string, items *gorm.DB) {
	leaders := m.first(m.rows, m.db.Raw("SELECT item FROM (?) candidates ORDER BY newest DESC NULLS LAST", items))
	ids := m.first(m.rows, where(query, key+" = leaders.item").Select("id"))
	part := "SELECT ids.id FROM (?) leaders, LATERAL (?) ids"
	if !m.postgres { // SQLite has no LATERAL, but a table function may refer to the row before it
		part = "SELECT ids.value AS id FROM (?) leaders, json_each((SELECT json_group_array(id) FROM (?))) ids"
	}
	m.parts = append(m.parts, m.db.Raw(part, leaders, ids))
}

// page returns the query of the newest records of all the parts.
func (m *merger) page(table string) *gorm.DB {
	var selects []string
	var args []any
	for _, part := range m.parts {
		selects = append(selects, "SELECT id FROM (?) part")
		args = append(args, part)
	}
	newest := m.first(m.rows, m.db.Raw(strings.Join(selects, " UNION ")+" ORDER BY id DESC", args...))
	return m.from(table).Where("id IN (?)", newest).Order("id DESC")
}
