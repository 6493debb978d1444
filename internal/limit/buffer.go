package limit

import (
	"math/bits"
	"sync"
)

// Buffers of 1 KiB to 256 KiB are reused. They are kept by size, so that a small
// request never holds a large buffer that nothing has reserved.
const smallestClass, largestClass = 10, 18

var buffers [largestClass + 1]sync.Pool

// Buffer returns an empty slice with room for size bytes.
func Buffer(size int) []byte {
	class := max(bits.Len(uint(max(size, 1)-1)), smallestClass)
	if class > largestClass {
		return make([]byte, 0, size)
	}
	if kept, ok := buffers[class].Get().(*[]byte); ok {
		return (*kept)[:0]
	}
	return make([]byte, 0, 1<<class)
}

// Recycle takes back a slice that nothing uses any more.
func Recycle(buffer []byte) {
	if class := bits.Len(uint(cap(buffer))) - 1; class >= smallestClass && class <= largestClass {
		kept := buffer
		buffers[class].Put(&kept)
	}
}
