//go:build linux || darwin

package socket

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// Peek looks at a socket without waiting and without taking anything from it.
func Peek(conn syscall.RawConn) State {
	state := Closed
	_ = conn.Control(func(fd uintptr) { // it fails if the socket is closed
		var one [1]byte
		switch n, _, err := unix.Recvfrom(int(fd), one[:], unix.MSG_PEEK|unix.MSG_DONTWAIT); {
		case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
			state = Quiet
		case n > 0:
			state = Readable
		}
	})
	return state
}

// LimitUnsent keeps the kernel from holding megabytes for a peer that does not read.
func LimitUnsent(conn syscall.RawConn, bytes int) {
	_ = conn.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, bytes) })
}

// CanPeek says whether [Peek] works on this system.
const CanPeek = true
