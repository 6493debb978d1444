package stuckbot

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// byID selects a row by an id that a caller wrote, in either case.
func byID(db *gorm.DB, id string) *gorm.DB { return db.Where("id = ?", strings.ToLower(id)) }

// one returns the query's first row, or nil.
func one[T any](query *gorm.DB) (*T, error) {
	row := new(T)
	if result := query.Limit(1).Find(row); result.Error != nil || result.RowsAffected == 0 {
		return nil, result.Error
	}
	return row, nil
}

// must is [one] for a row that the caller named.
func must[T any](what string, query *gorm.DB) (*T, error) {
	row, err := one[T](query)
	if row == nil && err == nil {
		return nil, notFound(what)
	}
	return row, err
}

// all returns the query's rows, and never nil.
func all[T any](query *gorm.DB) ([]T, error) {
	rows := []T{}
	err := query.Find(&rows).Error
	return rows, err
}

func latest[T any](into *[]T, query *gorm.DB, count int) error {
	rows, err := all[T](query.Order("seq DESC").Limit(count))
	size := 0
	for i, row := range rows {
		size += len(encode(row))
		if size > shownBytes {
			rows = slices.Clone(rows[:i])
			break
		}
	}
	slices.Reverse(rows)
	*into = rows
	return err
}
