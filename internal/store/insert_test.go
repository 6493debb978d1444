package store_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

type reading struct {
	Name  string
	At    time.Time
	Count int64
}

func TestAnInserterStoresAllRowsOrNone(t *testing.T) {
	db, err := store.Open(t.Context(), storetest.Address(t), 1, schema(1, 1)) // one connection must be enough
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Exec("CREATE TABLE readings (name TEXT PRIMARY KEY, at TIMESTAMP NOT NULL, count BIGINT NOT NULL)").Error)
	rows := make([]reading, 2*store.BatchRows+1)
	for i := range rows {
		rows[i] = reading{fmt.Sprintf("n%03d'", i), store.Now(), int64(i)}
	}
	stored := func() (all []reading) {
		require.NoError(t, db.Order("name").Find(&all).Error)
		for i := range all {
			all[i].At = all[i].At.UTC()
		}
		return all
	}
	strict, last := store.NewInserter[reading](db), rows[len(rows)-1:]
	require.NoError(t, strict.Insert(t.Context(), last))
	require.Error(t, strict.Insert(t.Context(), rows), "its last row is there already")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, strict.Insert(ended, rows[:1]), context.Canceled)
	require.Equal(t, last, stored())

	require.NoError(t, store.NewInserter[reading](db, clause.OnConflict{DoNothing: true}).Insert(t.Context(), rows))
	require.Equal(t, rows, stored())
}
