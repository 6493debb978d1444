package gateway

import "reflect"

// namesake returns the endpoint of the same product and environment, or nil.
func (e *Endpoint) namesake(among []*Endpoint) *Endpoint {
	for _, other := range among {
		if other.Environment == e.Environment && other.Plugin.Name == e.Plugin.Name {
			return other
		}
	}
	return nil
}

// Succeed lets endpoints that are not served yet carry on from the old ones:
// where settings are unchanged, they keep the connections and the counters.
func Succeed(old, endpoints []*Endpoint) {
	for _, e := range endpoints {
		before := e.namesake(old)
		if before != nil && reflect.DeepEqual(before.Backend, e.Backend) {
			e.backend, e.polls = before.backend, before.polls
		}
		if before != nil && before.Limits == e.Limits {
			e.addresses = before.addresses
		}
	}
	for _, before := range old {
		before.successors.Store(&endpoints)
	}
}

// latest returns the endpoint as it is served now, or nil if it no longer is.
func (e *Endpoint) latest() *Endpoint {
	for e != nil && e.successors.Load() != nil {
		e = e.namesake(*e.successors.Load())
	}
	return e
}
