package steerd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

// stockSearch is a database's text search as it comes: with its own tokenizer,
// prefix queries and ranking.
type stockSearch struct {
	create, index string
	// prefix turns a word into a query for the words that start with it.
	prefix         string
	ranked, newest string
}

var (
	stockSQLite = stockSearch{
		create: "CREATE VIRTUAL TABLE texts USING fts5 (body, prefix = '1 2 3')",
		index:  "INSERT INTO texts (texts) VALUES ('optimize')",
		prefix: "%s*",
		ranked: "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 26",
		newest: "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rowid DESC LIMIT 26",
	}
	stockPostgres = stockSearch{
		create: `CREATE TABLE texts (rowid BIGINT PRIMARY KEY, body TEXT,
			terms TSVECTOR GENERATED ALWAYS AS (to_tsvector('simple', body)) STORED)`,
		index:  "CREATE INDEX ON texts USING GIN (terms); ANALYZE texts",
		prefix: "%s:*",
		ranked: `SELECT rowid FROM texts, to_tsquery('simple', ?) query WHERE terms @@ query
			ORDER BY ts_rank(terms, query) DESC LIMIT 26`,
		newest: "SELECT rowid FROM texts WHERE terms @@ to_tsquery('simple', ?) ORDER BY rowid DESC LIMIT 26",
	}
)

// BenchmarkStockSearch shows why Steerd makes its own terms and ranks. It times
// the bare query on the texts that [BenchmarkScale] searches.
func BenchmarkStockSearch(b *testing.B) {
	var databases [2]*store.DB
	stock := stockSQLite
	for i, rows := range chassistest.Sizes {
		db := storetest.Open(b, Service().Schema)
		if db.Postgres() {
			stock = stockPostgres
		}
		fill := fmt.Sprintf(`WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
			INSERT INTO texts (rowid, body)
			SELECT n, CASE WHEN n < 30 THEN 'task needle' ELSE 'task topic' || (n %% 365) END FROM numbers`, rows-1)
		for _, statement := range []string{stock.create, fill, stock.index} {
			_, err := db.ConnPool.ExecContext(b.Context(), statement)
			require.NoError(b, err)
		}
		databases[i] = db
	}
	for _, order := range [][2]string{{"ranked", stock.ranked}, {"newest", stock.newest}} {
		for _, word := range []string{"task", "topic123", "needle"} {
			b.Run(order[0]+"-"+word, func(b *testing.B) {
				var calls [2]func()
				for i, db := range databases {
					calls[i] = func() {
						var found []int64
						require.NoError(b, db.Raw(order[1], fmt.Sprintf(stock.prefix, word)).Scan(&found).Error)
						require.Len(b, found, 26)
					}
				}
				chassistest.CompareSizes(b, calls)
			})
		}
	}
}
