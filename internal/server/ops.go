package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/admin"
	"github.com/gatehouse-mcp/gatehouse/internal/config"
)

// opsServer serves what only operators and backends may reach. Readiness
// ignores the database and Redis: every replica would fail it at once, and a
// clear 503 is more use to a caller than no endpoint at all.
func (s *Server) opsServer() *http.Server {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.gateway.Metrics.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if s.stopping.Load() {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.HandleFunc("GET /jwks/{environment}", func(w http.ResponseWriter, r *http.Request) {
		for _, endpoint := range s.mounted.Load().endpoints {
			if endpoint.Environment == r.PathValue("environment") {
				endpoint.Callers.Signer.ServeHTTP(w, r)
				return
			}
		}
		http.Error(w, "no such environment", http.StatusNotFound)
	})
	if s.config.Profiling {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	}
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
}

func (s *Server) adminServer() *http.Server {
	api := admin.API{Gateway: s.gateway, Config: func() *config.Config { return s.mounted.Load().config }}
	return &http.Server{Handler: api.Handler(), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
}

func ignoreClosed(err error) error {
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
