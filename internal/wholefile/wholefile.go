// Package wholefile reads the files that configure the gateway only when they are
// whole. Half of a plugin may be valid, and expose what its other half hides.
package wholefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// patience is how long a writer gets to finish.
const patience = time.Second

// ErrBeingWritten refuses a file that some process has open for writing.
var ErrBeingWritten = errors.New("it is still open for writing")

// Hold waits until nobody has the file open for writing, and keeps writers out
// until it is closed. It closes the file if it fails. Only Linux can tell, and
// only the file's owner or root; [Writers] covers the others.
func Hold(file *os.File) error {
	for deadline := time.Now().Add(patience); beingWritten(file); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = file.Close()
			return &fs.PathError{Op: "read", Path: file.Name(), Err: ErrBeingWritten}
		}
	}
	return nil
}

// Read is [os.ReadFile] under [Hold].
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := Hold(file); err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
