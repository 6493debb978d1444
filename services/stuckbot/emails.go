package stuckbot

import "github.com/gatehouse-mcp/gatehouse/services/stuckbot/handoff"

func escalationEmail(t *ticket, reason string, summary *handoff.HumanSummary) notification {
	return notification{
		need: "a person",
		quotes: []quote{
			{"Why a person is needed", reason},
			{"Problem", summary.Problem},
			{"Impact", summary.Impact},
			{"Next step", summary.NextStep},
		},
		answers: []string{"Hand back: POST " + ticketURL(t) + "/reopen", "Close it: POST " + ticketURL(t) + "/resolve"},
	}
}

func verificationEmail(v *verification, criteriaChanged bool) notification {
	n := notification{
		need: "a person to verify its " + string(v.Stage), routine: true,
		answers: []string{"Decide: POST " + prefix + "/human-verifications/" + v.ID + "/decision"},
	}
	if criteriaChanged {
		n.warning = "A solver changed its criteria. Compare them with the ticket's content.original_criteria."
	}
	return n
}

func accessEmail(r *accessRequest) notification {
	return notification{
		need: "a decision on access", routine: true,
		quotes:  []quote{{"Who asks", r.AgentName}, {"For what", r.Content.What}, {"Why", r.Content.Reason}},
		answers: []string{"Decide: POST " + prefix + "/access-requests/" + r.ID + "/decision"},
	}
}
