package store_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

// schema returns the test schema as a binary of the given version knows it.
func schema(version int, oldestReader int64) store.Schema {
	files := fstest.MapFS{}
	names := []string{"001_notes.sql", "002_tag.sql", "003_rename.sql"}
	scripts := []string{
		"CREATE TABLE notes (id {{.Serial}}, body TEXT, at {{.Time}});",
		"ALTER TABLE notes ADD COLUMN tag TEXT;",
		"ALTER TABLE notes RENAME COLUMN body TO content;",
	}
	for i := range version {
		files["migrations/"+names[i]] = &fstest.MapFile{Data: []byte(scripts[i])}
	}
	return store.Schema{Name: "test", Files: files, OldestReader: oldestReader}
}

func use(t *testing.T, address string, schema store.Schema, statement string) error {
	db, err := store.Open(t.Context(), address, 0, schema)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Exec(statement).Error
}

func TestProcessesMayMigrateTogether(t *testing.T) {
	address := storetest.Address(t)
	var group errgroup.Group
	for range 6 {
		group.Go(func() error { return use(t, address, schema(2, 1), "INSERT INTO notes (tag) VALUES ('a')") })
	}
	require.NoError(t, group.Wait())
}

func TestAnOlderBinaryOpensAnAdditiveSchemaOnly(t *testing.T) {
	address := storetest.Address(t)
	require.NoError(t, use(t, address, schema(2, 1), "SELECT tag FROM notes"))
	require.NoError(t, use(t, address, schema(1, 1), "INSERT INTO notes (body) VALUES ('kept')"))
	require.NoError(t, use(t, address, schema(3, 3), "SELECT content FROM notes"))
	require.ErrorContains(t, use(t, address, schema(2, 1), "SELECT 1"), "needs a binary that knows version 3")
}

func TestTimesCompareAcrossZones(t *testing.T) {
	db := storetest.Open(t, schema(1, 1))
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	earlier := noon.Add(-time.Microsecond).In(time.FixedZone("east", 9*3600))
	require.NoError(t, db.Exec("INSERT INTO notes (body, at) VALUES ('noon', ?), ('earlier', ?)", noon, earlier).Error)
	var bodies []string
	require.NoError(t, db.Table("notes").Where("at < ?", noon).Pluck("body", &bodies).Error)
	require.Equal(t, []string{"earlier"}, bodies)
}

func TestSQLitePathsMayHoldAnyCharacter(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a b#100%", "data.db")
	require.NoError(t, use(t, "sqlite:"+file, schema(1, 1), "SELECT 1"))
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.Positive(t, info.Size())
}

func TestErrorsKeepThePasswordOut(t *testing.T) {
	for _, address := range []string{
		"mysql://u:hunter2@127.0.0.1/x", "postgres://u:hunter2%zz@127.0.0.1/x", "postgres://u:hunter2@127.0.0.1:1/x",
	} {
		_, err := store.Connect(t.Context(), address, 0)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
