package steerd

import (
	"errors"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

// kind is what is known of a resource without its Go type.
type kind struct {
	// name is singular; plural is also the table and the prefix of the scopes.
	name, plural string
	// aside, if set, is a second table, for the records that lists leave out.
	aside string
	// upload marks a resource whose records are made by uploading, and never edited.
	upload bool
	// admit, if set, says who may use the resource at all.
	admit func(*sdk.Caller) error

	fields, filters []field
}

// collection is a [resource] of any type.
type collection interface {
	describe() *kind
	register(*api)
	hits(s *session, ids []string) ([]hit, error)
	reindex(s *session, ids []string) error
}

// resource stores records of type T, which embeds [Record], and lists them by the
// filters in F, which embeds [Paging]. Each hook is optional. In the last two,
// before is nil for a new record; in changed, after is nil for a deleted one.
type resource[T any, F paged] struct {
	kind

	// narrow adds to a list's query what its filters cannot say by equality.
	narrow func(s *session, in *F, query *gorm.DB) (*gorm.DB, error)
	// isAside picks the records that belong in the table aside.
	isAside func(row *T) bool
	// visible refuses a record of the team that this caller may not have.
	visible func(s *session, row *T) error
	// facet returns the part of the search index for a record, if not the type's name.
	facet func(row *T) string
	// prepare completes or refuses a record that is about to be saved.
	prepare func(s *session, before, after *T) error
	// changed keeps other tables in step.
	changed func(s *session, before, after *T) error
}

func declare[T any, F paged](r resource[T, F]) *resource[T, F] {
	r.fields, r.filters = fieldsOf[T]("json"), fieldsOf[F]("query")
	return &r
}

func (k *kind) describe() *kind { return k }

func (k *kind) readableBy(s *session) bool {
	return s.caller.HasScope(k.plural+":read") && (k.admit == nil || k.admit(s.caller) == nil)
}

func (k *kind) tables() []string {
	if k.aside == "" {
		return []string{k.plural}
	}
	return []string{k.plural, k.aside}
}

func (r *resource[T, F]) tableFor(row *T) string {
	if r.isAside != nil && r.isAside(row) {
		return r.aside
	}
	return r.plural
}

func (r *resource[T, F]) get(s *session, id string) (*T, error) {
	for _, table := range r.tables() {
		row := new(T)
		err := s.from(table).Where("id = ?", id).Take(row).Error
		if errors.Is(err, gorm.ErrRecordNotFound) {
			continue
		}
		if err == nil && r.visible != nil {
			err = r.visible(s, row)
		}
		return row, err
	}
	return nil, notFound("id", r.name)
}

func (r *resource[T, F]) getAll(s *session, ids []string) (rows []*T, _ error) {
	err := s.from(r.plural).Where("id IN ?", ids).Find(&rows).Error
	return rows, err
}

// create, update and save run inside [write].

func (r *resource[T, F]) create(s *session, sent fieldValues) (*T, error) {
	row, err := overlay[T](r.fields, nil, sent)
	if err != nil {
		return nil, err
	}
	return row, r.save(s, nil, row)
}

func (r *resource[T, F]) update(s *session, id string, sent fieldValues) (*T, error) {
	before, err := r.get(s, id)
	if err != nil {
		return nil, err
	}
	if err := r.checkComparisons(s, sent); err != nil {
		return nil, err
	}
	after, err := overlay(r.fields, before, sent)
	if err != nil {
		return nil, err
	}
	return after, r.save(s, before, after)
}

// checkComparisons keeps a caller who may not read the record from having a value
// compared with a stored one, which repeated guesses would reveal.
func (k *kind) checkComparisons(s *session, sent fieldValues) error {
	if k.readableBy(s) {
		return nil
	}
	for _, f := range k.fields {
		other, value := f.Tag.Get("comparedWith"), sent[f.name]
		if other != "" && value != nil && string(value) != "null" && sent[other] == nil {
			return chassis.Invalidf(f.name, "send %s with it, or use a key that has %s:read", other, k.plural)
		}
	}
	return nil
}

func (r *resource[T, F]) save(s *session, before, after *T) error {
	record := recordOf(after)
	record.TeamID, record.UpdatedAt = s.team, instant{store.Now()}
	if before == nil {
		record.ID, record.CreatedAt = uuid.Must(uuid.NewV7()).String(), record.UpdatedAt
	}
	for _, f := range r.fields {
		if typeName, id := f.referent(after); typeName != "" && f.of(after) != f.of(before) {
			if err := s.mustExist(f.name, typeName, id); err != nil {
				return err
			}
		}
	}
	if r.prepare != nil {
		if err := r.prepare(s, before, after); err != nil {
			return err
		}
	}
	if err := r.put(s, before, after); err != nil {
		return err
	}
	return r.propagate(s, before, after)
}

// put writes a record to its table, and takes it out of the other if it moves.
func (r *resource[T, F]) put(s *session, before, after *T) error {
	table := r.tableFor(after)
	if before != nil {
		if r.tableFor(before) == table {
			return s.from(table).Select("*").Updates(after).Error
		}
		if err := s.from(r.tableFor(before)).Delete(before).Error; err != nil {
			return err
		}
	}
	return s.db.Table(table).Create(after).Error
}

// propagate carries a change to the search index and to the changed hook.
func (r *resource[T, F]) propagate(s *session, before, after *T) error {
	if err := r.keepIndexed(s, before, after); err != nil || r.changed == nil {
		return err
	}
	return r.changed(s, before, after)
}

// checkPeriod refuses a period that ends before it starts.
func checkPeriod(endField string, start, end *string) error {
	if start != nil && end != nil && *end < *start {
		return chassis.Invalidf(endField, "%s is before the start, %s", *end, *start)
	}
	return nil
}
