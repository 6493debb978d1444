package admin

import (
	"bufio"
	"encoding/json"
	"iter"
	"net/http"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// list is the reply of a route that lists. It is written as it is read, so its length costs no memory.
type list[Item any] struct {
	// Items is here for the document.
	Items []Item `json:"items"`
	each  iter.Seq2[Item, error]
}

// stream is a reply that writes itself. It fails with started false if nothing has been written.
type stream interface {
	writeTo(w http.ResponseWriter) (started bool, _ error)
}

func listOf[Item any](items []Item, err error) (list[Item], error) {
	return list[Item]{each: store.EachOf(items)}, err
}

func (l list[Item]) writeTo(w http.ResponseWriter) (started bool, _ error) {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/json")
	_, _ = out.WriteString(`{"items":[`) // the writer keeps its first error
	for item, err := range l.each {
		if err != nil {
			return started, err
		}
		if started {
			_ = out.WriteByte(',')
		}
		started = true
		if err := encoder.Encode(item); err != nil {
			return true, err
		}
	}
	_, _ = out.WriteString("]}\n")
	return true, out.Flush()
}
