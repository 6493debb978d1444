//go:build linux

package wholefile

import (
	"encoding/binary"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// beingWritten asks for a read lease, which the kernel refuses while there is a writer.
func beingWritten(file *os.File) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || slices.Contains(remote, uint32(system.Type)) {
		return false
	}
	return errors.Is(lease(file), unix.EAGAIN)
}

func lease(file *os.File) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return err
}

// remote are the file systems that refuse a lease in the same words when nobody is writing.
var remote = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}

// Writers notices files that have been written to and not yet closed, whoever
// owns them. It knows only of writes since their folder was first asked about.
type Writers struct {
	events  int // an inotify descriptor, or negative
	folders map[int32]string
	open    map[string]bool
}

// WatchWriters starts watching. If the system has no watch to spare, it notices nothing.
func WatchWriters() *Writers {
	events, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &Writers{events, map[int32]string{}, map[string]bool{}}
}

// Busy returns one of the files that is being written, or "".
func (w *Writers) Busy(paths iter.Seq[string]) (busy string) {
	const ends = unix.IN_CLOSE_WRITE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	w.catchUp()
	for path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		if folder, err := unix.InotifyAddWatch(w.events, filepath.Dir(target), unix.IN_MODIFY|ends); err == nil {
			w.folders[int32(folder)] = filepath.Dir(target)
		}
		if w.open[target] && hasNoWriter(target) { // truncating a file by its name is a write with no close
			delete(w.open, target)
		}
		if w.open[target] {
			busy = path
		}
	}
	return busy
}

// hasNoWriter reports whether a read lease proves it.
func hasNoWriter(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return lease(file) == nil
}

func (w *Writers) catchUp() {
	buffer := make([]byte, 4096)
	for {
		n, err := unix.Read(w.events, buffer)
		if err != nil || n <= 0 {
			return
		}
		for events := buffer[:n]; len(events) > 0; {
			var event unix.InotifyEvent
			start, _ := binary.Decode(events, binary.NativeEndian, &event) // the kernel writes whole events
			end := start + int(event.Len)
			path := filepath.Join(w.folders[event.Wd], unix.ByteSliceToString(events[start:end]))
			switch events = events[end:]; {
			case event.Mask&unix.IN_MODIFY != 0:
				w.open[path] = true
			case event.Mask&unix.IN_Q_OVERFLOW != 0: // a close may have been missed
				w.Forget()
			case event.Mask&unix.IN_IGNORED != 0:
				delete(w.folders, event.Wd)
			default:
				delete(w.open, path)
			}
		}
	}
}

// Forget takes every file for closed.
func (w *Writers) Forget() { clear(w.open) }

// Close stops watching.
func (w *Writers) Close() { _ = unix.Close(w.events) }
