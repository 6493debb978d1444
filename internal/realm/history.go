package realm

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/maypok86/otter/v2"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
	"github.com/gatehouse-mcp/gatehouse/internal/policy"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
)

// catalogRow is one version of a plugin. Rows never change, and their ids ascend.
type catalogRow struct {
	ID                   int64
	Environment, Product string
	// Listing is a [policy.Catalog] as JSON.
	Listing string
}

func (catalogRow) TableName() string { return "catalogs" }

// History traces stored rules through the versions of a plugin, up to one that
// is loaded. It reads the database only when a rule needs it.
type History struct {
	realm   Realm
	product string
	present policy.Catalog
	listing string // the present one, as it is stored

	mu        sync.Mutex
	ids       []int64
	catalogs  []policy.Catalog
	standings *otter.Cache[tracedRule, policy.Standing]
}

// tracedRule is all of a rule that its standing depends on.
type tracedRule struct {
	access, name    string
	saved, reviewed int64
}

// History returns a plugin's.
func (r Realm) History(p *plugin.Plugin) *History {
	present := policy.CatalogOf(p)
	listing, _ := json.Marshal(present) // it holds only text
	return &History{
		realm: r, product: p.Name, present: present, listing: string(listing),
		standings: otter.Must(&otter.Options[tracedRule, policy.Standing]{MaximumSize: 4096}),
	}
}

func (h *History) rows(db *gorm.DB) *gorm.DB {
	return db.Model(&catalogRow{}).Where("environment = ? AND product = ?", h.realm.Environment, h.product)
}

// Record makes the loaded version the latest. It must come before that version is served.
func (h *History) Record(ctx context.Context) error {
	_, err := h.record(h.realm.db.WithContext(ctx))
	return err
}

func (h *History) record(db *gorm.DB) (id int64, _ error) {
	latest, err := store.List[catalogRow](h.rows(db).Order("id DESC").Limit(1))
	if err != nil {
		return 0, err
	}
	if len(latest) > 0 && latest[0].Listing == h.listing {
		return latest[0].ID, nil
	}
	row := catalogRow{Environment: h.realm.Environment, Product: h.product, Listing: h.listing}
	err = db.Create(&row).Error
	return row.ID, err
}

// Trace sets the standing of those rules that are the plugin's.
func (h *History) Trace(ctx context.Context, rules []Rule) (err error) {
	for i := 0; i < len(rules) && err == nil; i++ {
		if rules[i].Product == h.product {
			rules[i].Standing, err = h.standing(ctx, rules[i])
		}
	}
	return err
}

// Enforce returns what Casbin needs to enforce the rules.
func (h *History) Enforce(ctx context.Context, rules []Rule) (enforced []policy.Rule, _ error) {
	for _, rule := range rules {
		standing, err := h.standing(ctx, rule)
		if err != nil {
			return nil, err
		}
		enforced = append(enforced, standing.Rules(rule.Policy())...)
	}
	return enforced, nil
}

func (h *History) standing(ctx context.Context, rule Rule) (policy.Standing, error) {
	written := rule.Policy()
	key := tracedRule{written.Access, written.Name, rule.SavedUnder, rule.ReviewedUnder}
	if known, ok := h.standings.GetIfPresent(key); ok {
		return known, nil
	}
	ids, catalogs, err := h.read(ctx, max(rule.SavedUnder, rule.ReviewedUnder))
	if err != nil {
		return policy.Standing{}, err
	}
	first, found := slices.BinarySearch(ids, rule.SavedUnder)
	standing := written.Standing(policy.Past{
		Catalogs: slices.Concat(catalogs[first:], []policy.Catalog{h.present}),
		Reviewed: slices.Index(ids[first:], rule.ReviewedUnder),
		Partial:  !found,
	})
	h.standings.Set(key, standing)
	return standing, nil
}

// read returns the stored versions, up to the one with this id at least.
func (h *History) read(ctx context.Context, id int64) ([]int64, []policy.Catalog, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.ids) > 0 && id <= h.ids[len(h.ids)-1] {
		return h.ids, h.catalogs, nil
	}
	rows, err := store.List[catalogRow](h.rows(h.realm.db.WithContext(ctx)).Order("id"))
	if err != nil {
		return nil, nil, err
	}
	ids, catalogs := make([]int64, len(rows)), make([]policy.Catalog, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
		if err := json.Unmarshal([]byte(row.Listing), &catalogs[i]); err != nil {
			return nil, nil, err
		}
	}
	h.ids, h.catalogs = ids, catalogs
	return ids, catalogs, nil
}
