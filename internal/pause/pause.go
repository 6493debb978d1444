// Package pause sleeps in a way that can be cut short.
package pause

import (
	"time"
)

// For waits that long, or until done is closed. It reports whether the whole time passed.
func For(length time.Duration, done <-chan struct{}) bool {
	select {
	case <-time.After(length):
		return true
	case <-done:
		return false
	}
}
