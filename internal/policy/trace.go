package policy

import "slices"

// tracer carries what a rule denies from each version of a plugin to the next.
type tracer struct {
	// denied holds identities. So does suspects: for each item that came as
	// denied ones went, one that it may have replaced.
	denied   map[string]bool
	suspects map[string]string
	// versions hold the identities in each version so far.
	versions []map[string]bool
}

// trace returns the last version's items that the rule denies without naming
// them, and those that it may have been meant to. Reviewed is the index of the
// version whose items someone has cleared, or negative.
func trace(versions [][]item, reviewed int) (followed, suspected []string) {
	t := tracer{denied: map[string]bool{}, suspects: map[string]string{}}
	for _, version := range versions {
		present := map[string]bool{}
		for _, it := range version {
			present[it.identity] = true
		}
		t.versions = append(t.versions, present)
	}
	for i, version := range versions {
		if i > 0 {
			t.step(i, versions[i-1], version)
		}
		for _, it := range version {
			t.denied[it.identity] = t.denied[it.identity] || it.named
			if reviewed >= 0 && i >= reviewed && t.versions[reviewed][it.identity] {
				delete(t.suspects, it.identity)
			}
		}
	}
	for _, it := range versions[len(versions)-1] {
		switch {
		case it.named:
		case t.denied[it.identity]:
			followed = append(followed, it.name)
		case t.suspects[it.identity] != "":
			suspected = append(suspected, it.name)
		}
	}
	return followed, suspected
}

// step takes the change from version i-1 to version i.
func (t *tracer) step(i int, before, after []item) {
	came := map[string]item{} // by name
	for _, it := range after {
		if !t.versions[i-1][it.identity] {
			came[it.name] = it
		}
	}
	var gone []item
	for _, it := range before {
		if t.versions[i][it.identity] {
			continue
		}
		moved, keptName := came[it.name]
		if !keptName {
			gone = append(gone, it)
			continue
		}
		// The same tool, with a new route.
		delete(came, it.name)
		t.denied[moved.identity] = t.denied[moved.identity] || t.denied[it.identity]
		t.suspect(moved, t.suspects[it.identity])
	}
	for _, old := range gone {
		for _, it := range came {
			if it.read && !old.read { // a write is not renamed into a read
				continue
			}
			t.suspect(it, t.suspects[old.identity])
			if t.denied[old.identity] {
				t.suspect(it, old.identity)
			}
		}
	}
}

// suspect notes that an item may have replaced another, unless a version has both.
func (t *tracer) suspect(it item, replaced string) {
	both := func(version map[string]bool) bool { return version[replaced] && version[it.identity] }
	if replaced != "" && t.suspects[it.identity] == "" && !slices.ContainsFunc(t.versions, both) {
		t.suspects[it.identity] = replaced
	}
}
