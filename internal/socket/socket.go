// Package socket owns the two things that Gatehouse asks of a TCP socket beyond
// what package net offers.
package socket

// State is what a read would find.
type State int

// The states.
const (
	Quiet    State = iota // nothing, so a read would wait
	Readable              // bytes
	Closed                // the end, or an error
)
