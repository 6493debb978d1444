//go:build !linux

package wholefile

import (
	"iter"
	"os"
)

func beingWritten(*os.File) bool { return false }

// Writers would notice files that are being written, but this system does not tell.
type Writers struct{}

// WatchWriters returns a watch that notices nothing.
func WatchWriters() *Writers { return &Writers{} }

// Busy returns "".
func (*Writers) Busy(iter.Seq[string]) string { return "" }

// Forget does nothing.
func (*Writers) Forget() {}

// Close does nothing.
func (*Writers) Close() {}
