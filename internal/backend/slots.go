package backend

import "sync"

// slots caps the requests in progress at one backend. A team may take another
// only while it holds fewer than are free, so each team whose calls hang ties
// up at most half of what the others left.
type slots struct {
	mu   sync.Mutex
	free int
	held map[string]int // by team
}

func (s *slots) take(team string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[team] >= s.free {
		return false
	}
	s.held[team]++
	s.free--
	return true
}

func (s *slots) give(team string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	if s.held[team]--; s.held[team] == 0 {
		delete(s.held, team)
	}
}
