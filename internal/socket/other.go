//go:build !linux && !darwin

package socket

import "syscall"

// CanPeek says whether [Peek] works on this system.
const CanPeek = false

// Peek cannot look without waiting here.
func Peek(syscall.RawConn) State { return Quiet }

// LimitUnsent has no option to set here.
func LimitUnsent(syscall.RawConn, int) {}
