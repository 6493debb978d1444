package stuckbot

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// position is how much of one ticket a waiter has been told. Its cursor is short,
// since a model copies it, and grants nothing: every read is the caller's own.
type position struct {
	number    int64 // of the ticket
	event     int64 // the id of the last one
	comments  int64
	decisions int64 // on the waiter's access requests
	decidedAt int64 // the time of the last one, in Unix milliseconds

	state       string
	pastBlocker bool
	holdsClaim  bool
}

// cursorStates gives each state its number in a cursor, so it only ever grows at the end.
var cursorStates = []string{
	"", "open", "claimed", "working", stateBlockerPending, stateBlockerResolved, "continuing",
	stateTaskPending, stateTaskCompleted, stateHandedOff, stateNeedsHuman, stateCancelled,
}

const (
	refPrefix    = "SB-"
	cursorBase   = 36
	cursorFields = 8
)

func (p position) ref() string { return refPrefix + strconv.FormatInt(p.number, 10) }

func (p position) cursor() string {
	bit := map[bool]int64{true: 1}
	state := int64(max(0, slices.Index(cursorStates, p.state)))
	var text string
	for _, field := range [cursorFields]int64{
		p.number, p.event, p.comments, p.decisions, p.decidedAt, state, bit[p.pastBlocker], bit[p.holdsClaim],
	} {
		text += strconv.FormatInt(field, cursorBase) + "."
	}
	// The checksum keeps a slip in copying from skipping news.
	return text + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), cursorBase)
}

func parseCursor(cursor string) (position, error) {
	var fields [cursorFields]int64
	rest := cursor
	for i := range fields {
		var digits string
		digits, rest, _ = strings.Cut(rest, ".")
		field, _ := strconv.ParseUint(digits, cursorBase, 63) // a bad field fails the comparison below
		fields[i] = int64(field)
	}
	state := cursorStates[fields[5]%int64(len(cursorStates))]
	p := position{fields[0], fields[1], fields[2], fields[3], fields[4], state, fields[6] == 1, fields[7] == 1}
	if p.cursor() != cursor {
		return p, badCursor("is not a cursor of a wait")
	}
	return p, nil
}

func badCursor(problem string) error {
	return sdk.Errorf(sdk.InvalidRequest,
		"cursor: %s; pass that of your last wait on this ticket unchanged, or leave it out.", problem)
}
