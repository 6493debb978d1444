// Package limit owns what keeps one team from using up another's: rate limits, in
// one process or through Redis across replicas, and each team's share of memory,
// places and CPU.
package limit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Rate is a number of requests in a period, written "600/m". The zero Rate is
// unset, and gives way to the next layer's.
type Rate struct {
	Count int
	Per   time.Duration
}

// Off is the Rate that admits everything.
var Off = Rate{Count: -1}

var periods = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour}

// Enforced reports whether the rate limits anything.
func (r Rate) Enforced() bool { return r.Count > 0 }

// UnmarshalText reads "N/s", "N/m", "N/h" or "off".
func (r *Rate) UnmarshalText(text []byte) error {
	written := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if written == "off" {
		*r = Off
		return nil
	}
	number, unit, _ := strings.Cut(written, "/")
	count, err := strconv.Atoi(number)
	if err != nil || count < 1 || periods[unit] == 0 {
		return errors.New(`expected a rate, such as 30/s, 600/m or 1000/h, or "off"`)
	}
	*r = Rate{Count: count, Per: periods[unit]}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r Rate) String() string {
	for unit, period := range periods {
		if period == r.Per {
			return fmt.Sprintf("%d/%s", r.Count, unit)
		}
	}
	return "off"
}

// Set is the limits of a team, an endpoint or a plugin.
type Set struct {
	Address      Rate `json:"address,omitzero"       yaml:"address"`
	AddressBurst int  `json:"address_burst,omitzero" yaml:"address_burst"`
	Credential   Rate `json:"credential,omitzero"    yaml:"credential"`
	Team         Rate `json:"team,omitzero"          yaml:"team"`
}

// Defaults apply where nothing else sets a limit.
var Defaults = Set{
	Address:    Rate{300, time.Second},
	Credential: Rate{600, time.Minute},
	Team:       Rate{6000, time.Minute},
}

// Or fills what s leaves unset from fallback. A burst belongs to the address
// rate beside it, so a new rate does not inherit the old burst.
func (s Set) Or(fallback Set) Set {
	if s.Address == (Rate{}) {
		s.Address, s.AddressBurst = fallback.Address, cmp.Or(s.AddressBurst, fallback.AddressBurst)
	}
	s.Credential, s.Team = cmp.Or(s.Credential, fallback.Credential), cmp.Or(s.Team, fallback.Team)
	return s
}

// String lists the rates that are set.
func (s Set) String() string {
	var set []string
	for i, rate := range []Rate{s.Address, s.Credential, s.Team} {
		if rate != (Rate{}) {
			set = append(set, []string{"address=", "credential=", "team="}[i]+rate.String())
		}
	}
	return strings.Join(set, " ")
}

// UnmarshalJSON reads the fields, which UnmarshalText would otherwise hide.
func (s *Set) UnmarshalJSON(data []byte) error {
	type fields Set
	return json.Unmarshal(data, (*fields)(s))
}

// UnmarshalText reads "off" in place of the whole set.
func (s *Set) UnmarshalText(text []byte) error {
	if !strings.EqualFold(string(text), "off") {
		return errors.New(`expected "off", or keys such as {credential: 600/m}`)
	}
	*s = Set{Address: Off, Credential: Off, Team: Off}
	return nil
}
