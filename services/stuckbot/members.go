package stuckbot

import (
	"slices"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/identity"
)

const (
	maxMembers   = 10
	memberMemory = 30 * 24 * time.Hour
	// memberRefresh keeps a member's reads from writing to the team's row more than daily.
	memberRefresh = 24 * time.Hour
)

// member is someone whose credential has called lately. The gateway names only
// the member behind each call, so this is all that the service knows of a team's people.
type member struct {
	ID     string `json:"id"`
	Email  string `json:"email"`
	Admin  bool   `json:"admin"` // or an owner
	SeenAt int64  `json:"seen_at"`
}

func (m member) age(now time.Time) time.Duration { return now.Sub(time.Unix(m.SeenAt, 0)) }

type members []member

// after returns the members as a call leaves them. In a full list only an admin
// takes another's place, so a large team's calls do not keep changing it.
func (ms members) after(caller *identity.Caller, now time.Time) members {
	ms = slices.DeleteFunc(slices.Clone(ms), func(m member) bool { return m.age(now) >= memberMemory })
	if caller.Creator == nil {
		return ms
	}
	seen := member{caller.Creator.ID, caller.Creator.Email, runsTeam(caller), now.Unix()}
	known := slices.IndexFunc(ms, func(m member) bool { return m.ID == seen.ID })
	ordinary := slices.IndexFunc(ms, func(m member) bool { return !m.Admin })
	switch {
	case known >= 0:
		if old := ms[known]; old.Email != seen.Email || old.Admin != seen.Admin || old.age(now) >= memberRefresh {
			ms[known] = seen
		}
	case len(ms) < maxMembers:
		ms = append(ms, seen)
	case seen.Admin && ordinary >= 0:
		ms[ordinary] = seen
	}
	return ms
}

func (ms members) admins() members {
	return slices.DeleteFunc(slices.Clone(ms), func(m member) bool { return !m.Admin })
}
