//go:build unix

package backend

import (
	"errors"
	"net"
	"syscall"
)

// hungUp reports whether an idle connection has anything to read, which can
// only be its end.
func hungUp(conn net.Conn) (readable bool) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return true
	}
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, err := syscall.Read(int(fd), one[:])
		readable = !errors.Is(err, syscall.EAGAIN)
	})
	return readable || err != nil
}
