package mcp

import "encoding/binary"

// escape is a byte as a JSON string holds it: one or two bytes, and above them their number.
type escape uint32

func (e escape) text() uint64 { return uint64(uint16(e)) }
func (e escape) size() int    { return int(e >> 16) }

// before puts e in front of other text, which runs from its lowest byte up.
func (e escape) before(text uint64) uint64 { return text<<(e>>16*8&31) | e.text() }

var escapes = func() (table [256]escape) {
	for b := range table {
		table[b] = 1<<16 | escape(b)
	}
	for b, letter := range map[byte]escape{'"': '"', '\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'} {
		table[b] = 2<<16 | letter<<8 | '\\'
	}
	return table
}()

// appendEscaped writes checked JSON into an open string. That is UTF-8 with no
// control character but white space, so no byte needs a test, and JSON's many
// quotation marks cost no mispredicted branch.
func appendEscaped(out, checked []byte) []byte {
	for ; len(checked) >= 4; checked = checked[4:] {
		a, b, c, d := escapes[checked[0]], escapes[checked[1]], escapes[checked[2]], escapes[checked[3]]
		end := len(out) + a.size() + b.size() + c.size() + d.size()
		out = binary.LittleEndian.AppendUint64(out, a.before(b.before(c.before(d.text()))))[:end]
	}
	for _, last := range checked {
		out = binary.LittleEndian.AppendUint64(out, escapes[last].text())[:len(out)+escapes[last].size()]
	}
	return out
}
