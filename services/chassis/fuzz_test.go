package chassis

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzCleanJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1.0,1.05,"\\u0000",null]}`, `"\u0000"`, `-0.0`, `[1e2]`, `{"a":`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		clean, err := cleanJSON(data, nil)
		if err != nil {
			return
		}
		require.True(t, json.Valid(clean))
		var before, after any
		if json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &before) == nil {
			require.NoError(t, json.Unmarshal(clean, &after))
			require.Equal(t, before, after)
		}
	})
}

func FuzzCursorsWorkOnlyInTheirOwnList(f *testing.F) {
	f.Add(int64(7), "AAAAAAAAAAAA")
	f.Add(int64(1<<62+1), "%")
	f.Fuzz(func(t *testing.T, key int64, garbage string) {
		keyset := NewKeyset[int64]("team", "notes")
		after, err := keyset.After(keyset.Cursor(key))
		require.NoError(t, err)
		require.Equal(t, key, *after)
		for _, cursor := range []string{
			NewKeyset[int64]("rival", "notes").Cursor(key),
			NewKeyset[int64]("team", "notes", "filter").Cursor(key),
			NewKeyset[string]("team", "notes").Cursor(garbage),
			"x" + garbage,
		} {
			_, err := keyset.After(cursor)
			require.ErrorContains(t, err, "invalid_request: cursor")
		}
	})
}
