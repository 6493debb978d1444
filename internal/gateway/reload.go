package gateway

import (
	"io"
	"reflect"
)

// sameEndpoint returns the one of the same product and environment, or nil.
func (e *Endpoint) sameEndpoint(among []*Endpoint) *Endpoint {
	for _, other := range among {
		if other.Environment == e.Environment && other.Plugin.Name == e.Plugin.Name {
			return other
		}
	}
	return nil
}

// inheritState keeps an earlier endpoint's connections and counters, where their settings are unchanged.
func (e *Endpoint) inheritState(before *Endpoint) {
	if before == nil {
		return
	}
	if before.Plugin.BackendKind == e.Plugin.BackendKind && reflect.DeepEqual(before.Backend, e.Backend) {
		e.server, e.polls = before.server, before.polls
	}
	if before.Limits == e.Limits {
		e.Addresses = before.Addresses
	}
}

// Retire has the calls that old endpoints have admitted decided by their
// successors, and closes the backends that those have not inherited.
func Retire(old, successors []*Endpoint) {
	for _, e := range old {
		e.successors.Store(&successors)
		next := e.sameEndpoint(successors)
		inherited := next != nil && next.polls == e.polls
		if closer, ok := e.server.(io.Closer); ok && !inherited {
			_ = closer.Close() // nothing more can be done with it
		}
	}
}

// latest returns the endpoint as it is served now, or nil if it no longer is.
func (e *Endpoint) latest() *Endpoint {
	for e != nil && e.successors.Load() != nil {
		e = e.sameEndpoint(*e.successors.Load())
	}
	return e
}
