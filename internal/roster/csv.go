package roster

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
)

const (
	attributePrefix = "attr."
	columnHelp      = "the columns are team, team_external_id, email, role, member_external_id and attr.NAME"
)

var (
	columns = []string{"team", "team_external_id", "email", "role", "member_external_id"}
	// mangledID is what a spreadsheet makes of a long number, or of any, in some locales.
	mangledID = regexp.MustCompile(`^\d[.,]\d+[Ee]\+\d+$|^\d+[.,]0+$|^\d{1,3}([,. \x{a0}\x{202f}]\d{3})+$`)
)

// sheet gathers teams from rows, each of which is one member of one team.
type sheet struct {
	header []string
	specs  []realm.TeamSpec
	bySlug map[string]int
}

func readCSV(name, text string) ([]realm.TeamSpec, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	// No column's name holds a separator, so the first one met is the file's.
	if at := strings.IndexAny(text, ",;\t"); at >= 0 {
		reader.Comma = rune(text[at])
	}
	reader.TrimLeadingSpace = reader.Comma != '\t'
	s := &sheet{bySlug: map[string]int{}}
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s.specs, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		line, _ := reader.FieldPos(0)
		source := fmt.Sprintf("%s:%d", name, line)
		for i, cell := range record {
			record[i] = strings.TrimSpace(cell)
		}
		switch {
		case strings.Join(record, "") == "":
		case strings.ContainsAny(strings.Join(record, ""), "\ufffd\x00"):
			err = errors.New(`this is not UTF-8; save the file as "CSV UTF-8"`)
		case s.header == nil:
			err = s.readHeader(record)
		default:
			err = s.readRow(record, source)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	}
}

func (s *sheet) readHeader(record []string) error {
	for _, cell := range record {
		column := strings.ToLower(strings.Join(strings.Fields(cell), "_"))
		if column != "" && !slices.Contains(columns, column) && !strings.HasPrefix(column, attributePrefix) {
			return fmt.Errorf("%.60q is not a column; the first row names them, and %s", cell, columnHelp)
		}
		if column != "" && slices.Contains(s.header, column) {
			return fmt.Errorf("the column %s is there twice", column)
		}
		s.header = append(s.header, column)
	}
	if !slices.Contains(s.header, "team") || slices.Contains(s.header, "email") != slices.Contains(s.header, "role") {
		return errors.New("team is needed, and email and role go together; " + columnHelp)
	}
	return nil
}

func (s *sheet) readRow(record []string, source string) error {
	cells, attributes := map[string]string{}, map[string]string{}
	for i, cell := range record {
		if i >= len(s.header) || s.header[i] == "" {
			if cell != "" {
				return fmt.Errorf("%.60q is under no column", cell)
			}
		} else if name, ok := strings.CutPrefix(s.header[i], attributePrefix); ok {
			attributes[name] = cell
		} else if strings.HasSuffix(s.header[i], "_id") && mangledID.MatchString(cell) {
			return fmt.Errorf(
				"the %s %s looks like a number that a spreadsheet has reformatted; export that column as text", s.header[i], cell)
		} else {
			cells[s.header[i]] = cell
		}
	}
	slug := strings.ToLower(cells["team"])
	if _, known := s.bySlug[slug]; !known {
		s.bySlug[slug], s.specs = len(s.specs), append(s.specs, realm.TeamSpec{
			Slug: slug, Source: source, TeamSettings: realm.TeamSettings{Attributes: map[string]string{}},
		})
	}
	// A team's own cells may be filled on any of its rows, but must agree.
	team := &s.specs[s.bySlug[slug]]
	id := given(cells["team_external_id"])
	team.ExternalID = cmp.Or(team.ExternalID, id)
	if id != nil && *id != *team.ExternalID {
		return fmt.Errorf("%s has another team_external_id on an earlier row", slug)
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		team.Attributes[name] = cmp.Or(team.Attributes[name], attributes[name])
		if attributes[name] != "" && attributes[name] != team.Attributes[name] {
			return fmt.Errorf("%s has another %s%s on an earlier row", slug, attributePrefix, name)
		}
	}
	if team.Members == nil && slices.Contains(s.header, "email") {
		team.Members = []realm.MemberSettings{}
	}
	if cells["email"]+cells["role"]+cells["member_external_id"] != "" {
		team.Members = append(team.Members,
			realm.MemberSettings{
				Email: cells["email"], Role: policy.Role(cells["role"]), ExternalID: given(cells["member_external_id"]), Source: source,
			})
	}
	return nil
}
