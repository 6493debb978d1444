// Package roster reads the files that `gatehouse apply` takes: teams and their
// members, as YAML or as a CSV export.
package roster

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/realm"
	"github.com/gatehouse-mcp/gatehouse/internal/yamlfile"
)

const maxFile = 64 << 20

// Read returns the teams in a file. Its name's extension says which kind it is.
func Read(name string, file io.Reader) ([]realm.TeamSpec, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return nil, err
	}
	var specs []realm.TeamSpec
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case len(data) > maxFile:
		err = fmt.Errorf("%s is over the limit of %d MiB", name, maxFile>>20)
	case slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
		specs, err = readYAML(name, data)
	case slices.Contains([]string{".csv", ".tsv", ".txt"}, extension):
		specs, err = readCSV(name, yamlfile.Text(data))
	default:
		err = fmt.Errorf("%s: expected a name that ends in .yaml or .csv", name)
	}
	if err == nil && len(specs) == 0 { // a failed export must not prune everyone
		err = errors.New(name + " lists no team")
	}
	return specs, err
}

type yamlTeam struct {
	Slug       string            `yaml:"slug"`
	ExternalID string            `yaml:"external_id"`
	Attributes map[string]string `yaml:"attributes"`
	Members    []struct {
		Email      string      `yaml:"email"`
		Role       policy.Role `yaml:"role"`
		ExternalID string      `yaml:"external_id"`
	} `yaml:"members"`
}

func readYAML(name string, data []byte) (specs []realm.TeamSpec, _ error) {
	var file struct {
		Teams []yamlTeam `yaml:"teams"`
	}
	at, err := yamlfile.Decode(name, data, &file, nil)
	if err != nil {
		return nil, err
	}
	source := func(at yamlfile.Place) string { return strings.TrimSuffix(at.Errorf("").Error(), ": ") }
	for i, team := range file.Teams {
		at := at.At("teams", i)
		spec := realm.TeamSpec{
			Slug: team.Slug, Source: source(at), TeamSettings: realm.TeamSettings{
				ExternalID: given(team.ExternalID), Attributes: team.Attributes,
			},
		}
		if team.Members != nil {
			spec.Members = []realm.MemberSettings{}
		}
		for j, member := range team.Members {
			spec.Members = append(spec.Members,
				realm.MemberSettings{
					Email: member.Email, Role: member.Role, ExternalID: given(member.ExternalID), Source: source(at.At("members", j)),
				})
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// given returns nil for a blank id, which leaves a stored one as it is.
func given(id string) *string {
	id = strings.TrimSpace(id)
	if id == "" {
		return nil
	}
	return &id
}
