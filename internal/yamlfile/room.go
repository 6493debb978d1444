package yamlfile

import (
	"bytes"
	"fmt"

	"github.com/gatehouse-mcp/gatehouse/internal/limit"
)

// What reading a file takes, in bytes for each of its bytes and for each of its values.
const byteWeight, yamlValueWeight, jsonValueWeight = 6, 450, 200

// Weigh estimates the memory that reading a YAML or JSON file takes, without reading it.
func Weigh(data []byte) int {
	values := 0
	for _, mark := range []string{",", ":", "- ", "[", "{"} {
		values += bytes.Count(data, []byte(mark))
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte(`{`)) {
		return byteWeight*len(data) + jsonValueWeight*values
	}
	return byteWeight*len(data) + yamlValueWeight*values
}

// CheckRoom refuses a file that would take over half of the process's memory to
// read, so that a reload fails rather than the process.
func CheckRoom(name string, weight int) error {
	if size, limited := limit.ProcessMemory(); limited && weight > size/2 {
		const message = "%s needs about %d MiB to be read, which is over half of this process's %d MiB; make it smaller, or raise the limit"
		return fmt.Errorf(message, name, weight>>20, size>>20)
	}
	return nil
}
