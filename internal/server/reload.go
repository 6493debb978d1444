package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
	"github.com/gatehouse-mcp/gatehouse/internal/wholefile"
)

// watchInterval is how often the configuration's files are looked at. Looking,
// unlike a file-system event, also sees a symlink swapped anywhere in a path,
// which is how Kubernetes updates a ConfigMap.
const watchInterval = 400 * time.Millisecond

// watch reloads the configuration on a signal and when its files change, until
// ctx ends. After a failure it keeps trying.
func (s *Server) watch(ctx context.Context) {
	writers := wholefile.WatchWriters()
	defer writers.Close()
	look := func() files {
		found := snapshot(s.mounted.Load().config.Sources())
		writers.Busy(maps.Keys(found)) // so that their folders are watched
		return found
	}
	loaded := look()
	failure := ""
	for last, tick := loaded, 0; ; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-s.Reload:
			writers.Forget()
			failure = ""
		case <-time.After(watchInterval):
			// A file is read once it has stood still, since half of one may be valid.
			// After a failure the fix may come in a file that is not watched yet.
			before := last
			last = look()
			if !last.equal(before) || last.equal(loaded) && (failure == "" || tick%5 != 0) {
				continue
			}
		}
		loaded = look()
		err := s.reload(ctx, writers)
		switch {
		case err == nil:
			failure = ""
			s.Log.Info("reloaded the configuration")
		case err.Error() == failure:
			continue
		default:
			failure = err.Error()
			s.Log.Error("cannot reload the configuration; the last good one stays", "error", err)
		}
		s.gateway.Metrics.Reloaded(err == nil)
	}
}

func (s *Server) reload(ctx context.Context, writers *wholefile.Writers) error {
	sources := s.mounted.Load().config.Sources()
	before := snapshot(sources)
	c, err := s.config.Reload()
	if err != nil {
		return err
	}
	if busy := writers.Busy(maps.Keys(snapshot(c.Sources()))); busy != "" {
		return fmt.Errorf("%s: %w", busy, wholefile.ErrBeingWritten)
	}
	if !before.equal(snapshot(sources)) {
		return errors.New("a file changed while it was being read")
	}
	if !reflect.DeepEqual(readAtStart(c), readAtStart(s.config)) {
		s.Log.Warn("some of the changed settings, such as listeners, the database and Redis, apply only after a restart")
	}
	return s.mount(ctx, c)
}

func readAtStart(c *config.Config) []any {
	return []any{
		c.Listen, c.OpsListen, c.AdminListen, c.MaxConnections, c.BufferMiB, c.HeavyPercent,
		c.Profiling, c.DrainDelay, c.Database, c.DatabasePool, c.DatabaseGrace, c.Retention, c.Redis,
	}
}

// files is how some files stood at one moment, by path.
type files map[string]os.FileInfo

func (f files) equal(other files) bool {
	return maps.EqualFunc(f, other, func(a, b os.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}

// snapshot looks at each source, and at the YAML, JSON and CSV files of those that are folders.
func snapshot(sources []string) files {
	found := files{}
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir() && depth < 4:
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), ".") {
					visit(filepath.Join(path, entry.Name()), depth+1)
				}
			}
		case depth == 0 || slices.Contains([]string{".yaml", ".yml", ".json", ".csv"}, strings.ToLower(filepath.Ext(path))):
			found[path] = info
		}
	}
	for _, source := range sources {
		visit(source, 0)
	}
	return found
}
