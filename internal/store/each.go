package store

import (
	"iter"

	"gorm.io/gorm"
)

// Each yields a query's rows one at a time, and holds a connection meanwhile. An error is the last thing that it yields.
func Each[Row any](query *gorm.DB) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var none Row
		rows, err := query.Rows()
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var row Row
			if err := query.ScanRows(rows, &row); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// EachOf yields rows that have been read already, as [Each] would have.
func EachOf[Row any](rows []Row) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}
