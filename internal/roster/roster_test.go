package roster_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/roster"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

const people = `team,team_external_id,email,role,member_external_id,attr.plan
acme,1,lead@example.com,owner,u1,free
acme,1,dev@example.com,member,u2,
idle,2,,,,
`

func newRealm(t testing.TB) realm.Realm {
	realms, err := realm.Open(t.Context(), storetest.Open(t, store.Gateway))
	require.NoError(t, err)
	return realms.Realm("local", realm.Actor{Name: "test"})
}

// apply returns the changes in one line.
func apply(t testing.TB, r realm.Realm, name, text string, options realm.ApplyOptions) (string, error) {
	specs, err := roster.Read(name, strings.NewReader(text))
	if err != nil {
		return "", err
	}
	steps, err := r.Apply(t.Context(), specs, options)
	var changes []string
	for _, step := range steps {
		changes = append(changes, step.Operation+" "+step.Target)
	}
	return strings.Join(changes, ", "), err
}

func TestEveryFormOfAFileMeansTheSame(t *testing.T) {
	r := newRealm(t)
	changes, err := apply(t, r, "people.csv", people, realm.ApplyOptions{})
	require.NoError(t, err)
	require.Equal(t, "team.create acme, member.set lead@example.com owner, member.set dev@example.com member, team.create idle", changes)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(people, ",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"same.csv": people, "mac.csv": strings.ReplaceAll(people, "\n", "\r"),
		"windows.CSV": "\ufeff" + strings.ReplaceAll(people, "\n", "\r\n"), "unicode.txt": wide,
		"semicolons.csv": "\n" + strings.NewReplacer(",", " ; ", "\n", ";\n;;;\n").Replace(people),
		"cases.csv": strings.NewReplacer("team_external_id", "Team External ID", "acme", "ACME", "lead@", "Lead@", "owner", "Owner").
			Replace(people),
		"people.yaml": `teams:
  - {slug: acme, external_id: 1, attributes: {plan: free}, members: [{email: lead@example.com, ` +
			`role: owner}, {email: dev@example.com, role: member, external_id: u2}]}
  - {slug: idle}`,
	} {
		changes, err := apply(t, r, name, text, realm.ApplyOptions{Prune: true})
		assert.NoError(t, err, name)
		assert.Empty(t, changes, name)
	}
}

func TestABadRowIsNamedAndNothingIsApplied(t *testing.T) {
	r := newRealm(t)
	for _, c := range [][3]string{
		{"member,u2", "boss,u2", `people.csv:3: "boss" is not a role`},
		{"dev@example.com", "dev", `people.csv:3: "dev" is not an email`},
		{"dev@", "LEAD@", "people.csv:3: the member lead@example.com, or its external id, is already at people.csv:2"},
		{"idle,2", "idle,1", "people.csv:4: the team idle, or its external id, is already at people.csv:2"},
		{"idle,2", "idle,1.23457E+11", "people.csv:4: the team_external_id 1.23457E+11 looks like a number"},
		{"acme,1,dev", "acme,9,dev", "people.csv:3: acme has another team_external_id"},
		{"u2,", "u2,pro", "people.csv:3: acme has another attr.plan"},
		{"idle", "id le", "people.csv:4: \"id le\" is not a slug"},
		{"u2,", "u2,,stray", `people.csv:3: "stray" is under no column`},
		{"free", "caf\xe9", "people.csv:2: this is not UTF-8"},
		{"email", "e-mail", `people.csv:1: "e-mail" is not a column`},
		{people, "team,email,role\n", "lists no team"},
	} {
		_, err := apply(t, r, "people.csv", strings.Replace(people, c[0], c[1], 1), realm.ApplyOptions{})
		assert.ErrorContains(t, err, c[2])
	}
	teams, err := r.Teams(t.Context())
	require.NoError(t, err)
	assert.Empty(t, teams)
}

func TestPeopleKeepTheirIDsAndPruningIsAskedFor(t *testing.T) {
	r := newRealm(t)
	changes := func(text string, options realm.ApplyOptions) string {
		changes, err := apply(t, r, "people.csv", text, options)
		require.NoError(t, err)
		return changes
	}
	changes(people, realm.ApplyOptions{})
	before, err := r.Members(t.Context(), "acme")
	require.NoError(t, err)
	swapped := strings.NewReplacer("lead@", "dev@", "dev@", "lead@", "acme", "idle", "idle", "acme").Replace(people)
	assert.Equal(t, "team.set idle, member.set dev@example.com owner, member.set lead@example.com member, team.set acme",
		changes(swapped, realm.ApplyOptions{}))
	after, err := r.Members(t.Context(), "idle")
	require.NoError(t, err)
	assert.Equal(t, []string{before[0].ID, before[1].ID}, []string{after[1].ID, after[0].ID})

	_, err = apply(t, r, "people.csv", strings.ReplaceAll(swapped, "idle,1", "idle,01"), realm.ApplyOptions{Prune: true})
	require.ErrorContains(t, err, "people.csv:2: idle is already the name of a team with another external id")

	const fewer = "team,email,role\nidle,dev@example.com,owner\n"
	assert.Empty(t, changes(fewer, realm.ApplyOptions{}))
	_, err = apply(t, r, "people.csv", "team,email,role\nidle,lead@example.com,member\n", realm.ApplyOptions{Prune: true})
	require.ErrorIs(t, err, realm.ErrLastOwner)
	for _, dryRun := range []bool{true, false} {
		assert.Equal(t, "member.remove lead@example.com, team.delete acme", changes(fewer, realm.ApplyOptions{Prune: true, DryRun: dryRun}))
	}
	assert.Empty(t, changes("team\nidle\n", realm.ApplyOptions{Prune: true}), "a file without members prunes none")
}

func FuzzCSV(f *testing.F) {
	f.Add(people)
	f.Add("team;attr.\n\"a\"\"\";\xff")
	f.Fuzz(func(t *testing.T, text string) {
		specs, err := roster.Read("f.csv", strings.NewReader(text))
		if err != nil {
			require.Contains(t, err.Error(), "f.csv")
		}
		for _, spec := range specs {
			require.Regexp(t, `^f\.csv:\d+$`, spec.Source)
		}
	})
}

// BenchmarkApply applies 3,000 teams with 30,000 members, then the same again.
func BenchmarkApply(b *testing.B) {
	var file strings.Builder
	file.WriteString("team,team_external_id,email,role,member_external_id,attr.plan\n")
	for i := range 30_000 {
		fmt.Fprintf(&file, "team%d,org%[1]d,person%d@example.com,owner,u%[2]d,free\n", i/10, i)
	}
	var spent [2]time.Duration
	for b.Loop() {
		r := newRealm(b)
		for round := range spent {
			start := time.Now()
			changes, err := apply(b, r, "people.csv", file.String(), realm.ApplyOptions{Prune: true})
			spent[round] += time.Since(start)
			require.NoError(b, err)
			require.Equal(b, round == 0, changes != "")
		}
	}
	b.ReportMetric(spent[0].Seconds()/float64(b.N), "s/first")
	b.ReportMetric(spent[1].Seconds()/float64(b.N), "s/second")
}
