package realm

import (
	"cmp"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// plan is the rows that a change to teams and members will write.
type plan struct {
	*Tx
	ApplyOptions
	saveTeams                  []Team
	saveMembers                []Member
	deleteTeams, deleteMembers []string
}

// reconcileMembers plans for a team to have the wanted members, and returns
// them. Of its other known members, it removes those that leave.
func (p *plan) reconcileMembers(team *Team, known []Member, wanted []MemberSettings, leaves func(Member) bool) ([]Member, error) {
	register := newRegister(known, "member", func(m Member) (string, *string) { return m.Email, m.ExternalID })
	var members []Member
	for _, settings := range idsFirst(wanted, func(m MemberSettings) *string { return m.ExternalID }) {
		if err := p.keepAlive(); err != nil {
			return nil, err
		}
		before, err := register.claim(fold(settings.Email), settings.ExternalID, true, settings.Source)
		if err != nil {
			return nil, err
		}
		member := *cmp.Or(before, &Member{ID: newID(), TeamID: team.ID, CreatedAt: store.Now()})
		if err := member.apply(settings); err != nil {
			return nil, from(settings.Source, err)
		}
		if before == nil || before.Email != member.Email || before.Role != member.Role ||
			text(before.ExternalID) != text(member.ExternalID) {
			p.saveMembers = append(p.saveMembers, member)
			p.announce(team, "", "member.set", member.Email+" "+string(member.Role))
		}
		members = append(members, member)
	}
	gone, staying, err := register.unclaimed(leaves)
	if err != nil {
		return nil, err
	}
	for _, member := range gone {
		p.deleteMembers = append(p.deleteMembers, member.ID)
		p.announce(team, "", "member.remove", member.Email)
	}
	isOwner := func(member Member) bool { return member.Role == policy.Owner }
	if !p.Force && slices.ContainsFunc(known, isOwner) && !slices.ContainsFunc(slices.Concat(members, staying), isOwner) {
		return nil, ErrLastOwner
	}
	return members, nil
}

// commit writes the rows. Those that change first give up their unique names,
// so that two may swap.
func (p *plan) commit() (err error) {
	total, done := len(p.deleteTeams)+len(p.deleteMembers)+len(p.saveTeams)+len(p.saveMembers), 0
	wrote := func(rows int, failure error) {
		err, done = failure, done+rows
		if p.Progress != nil && rows > 0 {
			p.Progress(done, total)
		}
	}
	inBatches(p.deleteTeams, &err, func(ids []string) { wrote(len(ids), p.Where("id IN ?", ids).Delete(&Team{}).Error) })
	inBatches(p.deleteMembers, &err, func(ids []string) {
		wrote(len(ids), cmp.Or(p.revoke("creator_id IN ?", ids), p.Where("id IN ?", ids).Delete(&Member{}).Error))
	})
	inBatches(p.saveTeams, &err, func(teams []Team) { wrote(0, p.Model(&teams).Update("slug", gorm.Expr("id")).Error) })
	inBatches(p.saveMembers, &err, func(members []Member) { wrote(0, p.Model(&members).Update("email", gorm.Expr("id")).Error) })
	upsert := clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, UpdateAll: true}
	inBatches(p.saveTeams, &err, func(teams []Team) { wrote(len(teams), p.Clauses(upsert).Create(teams).Error) })
	inBatches(p.saveMembers, &err, func(members []Member) { wrote(len(members), p.Clauses(upsert).Create(members).Error) })
	return err
}

// inBatches calls write until the rows run out or *err is set.
func inBatches[Row any](rows []Row, err *error, write func([]Row)) {
	for batch := range slices.Chunk(rows, store.BatchRows) {
		if *err == nil {
			write(batch)
		}
	}
}
