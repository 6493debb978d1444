//go:build !unix

package backend

import "net"

// hungUp cannot look without blocking here. A read on a dead connection is
// repeated, and a write is reported as having an unknown outcome.
func hungUp(net.Conn) bool { return false }
