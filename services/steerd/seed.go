package steerd

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
)

func seed(ctx context.Context, db *store.DB, caller *sdk.Caller) error {
	_, err := write(newSession(ctx, db, caller), func(s *session) (struct{}, error) {
		first := s.from("teams").Where("NOT seeded").Update("seeded", true)
		if first.Error != nil || first.RowsAffected == 0 {
			return struct{}{}, first.Error
		}
		sampler := &sampler{session: s}
		sampler.addAll()
		return struct{}{}, sampler.err
	})
	if err != nil {
		return fmt.Errorf("add Steerd's sample data: %w", err)
	}
	return nil
}

// sampler adds records until one fails.
type sampler struct {
	*session

	err error
}

type object = map[string]any

// add creates a record as a request would, and returns its id.
func add[T any, F paged](s *sampler, r *resource[T, F], fields object) string {
	var encoded []byte
	var sent fieldValues
	var row *T
	if s.err == nil {
		encoded, s.err = json.Marshal(fields)
	}
	if s.err == nil {
		s.err = json.Unmarshal(encoded, &sent)
	}
	if s.err == nil {
		row, s.err = r.create(s.session, sent)
	}
	if s.err != nil {
		return ""
	}
	return recordOf(row).ID
}

func sampleFile(name, text string) *chassis.File {
	sum := sha256.Sum256([]byte(text))
	return &chassis.File{Name: name, ContentType: "text/plain", SHA256: hex.EncodeToString(sum[:]), Content: []byte(text)}
}

func (s *sampler) addAll() {
	day := func(offset int) string { return store.Now().AddDate(0, 0, offset).Format(time.DateOnly) }

	freight := add(s, organizations, object{"name": "Example Freight", "industry": "Logistics", "website": "https://freight.example.com"})
	cafe := add(s, organizations, object{
		"name": "Example Café", "industry": "Hospitality", "website": "https://cafe.example.com",
		"notes": "Twelve branches; prefers calls.",
	})
	buyer := add(s, contacts, object{"name": "Procurement lead", "email": "procurement@freight.example.com", "organizationId": freight})
	manager := add(s, contacts, object{"name": "Operations manager", "email": "operations@cafe.example.com", "organizationId": cafe})

	engineer := add(s, employees, object{
		"name": "Backend engineer", "email": "backend@example.com",
		"skills": []string{"Go", "PostgreSQL", "Kubernetes"}, "weeklyHours": 40,
	})
	designer := add(s, employees, object{
		"name": "Product designer", "email": "design@example.com",
		"skills": []string{"User research", "Accessibility"}, "weeklyHours": 32,
	})
	add(s, cvs, object{
		"employeeId": engineer, "title": "Senior backend engineer", "language": "en", "skills": []string{"Go", "PostgreSQL"},
		"summary":    "Builds and runs services for logistics and payments.",
		"experience": []object{{"role": "Platform engineer", "company": "Example Payments", "startDate": day(-1500), "endDate": day(-400)}},
	})

	portal := add(s, projects, object{
		"name": "Shipment tracking portal", "organizationId": freight, "contactId": buyer, "status": "active",
		"startDate": day(-30), "endDate": day(60),
	})
	ordering := add(s, projects, object{"name": "Online ordering", "organizationId": cafe, "contactId": manager, "status": "proposal"})
	add(s, assignments, object{
		"employeeId": engineer, "projectId": portal, "role": "Tech lead", "allocationPercent": 80,
		"startDate": day(-30), "endDate": day(60),
	})
	add(s, assignments, object{
		"employeeId": designer, "projectId": portal, "role": "Designer", "allocationPercent": 40,
		"startDate": day(-30), "endDate": day(14),
	})

	carrier := add(s, tasks, object{
		"title": "Connect the carrier feed", "projectId": portal, "employeeId": engineer, "status": "doing",
		"dueDate": day(7),
	})
	add(s, tasks, object{"title": "Interview the dispatchers", "projectId": portal, "employeeId": designer, "status": "done"})
	add(s, tasks, object{"title": "Send the revised estimate", "projectId": ordering, "dueDate": day(3)})
	add(s, activities, object{
		"type": "meeting", "body": "Kick-off. The first release covers road freight only.",
		"organizationId": freight, "projectId": portal,
	})
	add(s, activities, object{
		"type": "call", "body": "Wants 10% off if all branches go live together.", "organizationId": cafe,
		"contactId": manager, "projectId": ordering,
	})

	if checkTimeAccess(s.caller) == nil {
		add(s, timeEntries, object{"projectId": portal, "taskId": carrier, "date": day(-1), "minutes": 360, "description": "Feed parser"})
		add(s, timeEntries, object{"projectId": portal, "date": day(0), "minutes": 90, "description": "Weekly review"})
		add(s, timeEntries, object{"projectId": ordering, "date": day(0), "minutes": 45, "description": "Estimate", "billable": false})
	}

	if s.err == nil {
		rates := sampleFile("rates.txt", "Engineering: 900 a day\nDesign: 800 a day\n")
		s.err = saveFile(s.session, documents, &document{FileInfo: describeFile("Rate card", rates)}, rates)
	}
	if s.err == nil {
		scope := sampleFile("scope.txt", "Track road shipments from pick-up to delivery.\n")
		s.err = saveFile(s.session, attachments, &attachment{
			FileInfo: describeFile("Agreed scope", scope), ParentType: "project", ParentID: portal,
		}, scope)
	}
}
