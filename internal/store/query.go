package store

import (
	"errors"

	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/fault"
)

// Take reads the one row that a query finds, or returns a not_found error with the message.
func Take[T any](query *gorm.DB, format string, args ...any) (*T, error) {
	var row T
	err := query.Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, fault.New(fault.NotFound, format, args...)
	}
	return &row, err
}

// List reads all the rows that a query finds.
func List[T any](query *gorm.DB) ([]T, error) {
	rows := []T{}
	err := query.Find(&rows).Error
	return rows, err
}
