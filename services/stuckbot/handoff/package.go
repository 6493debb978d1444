// Package handoff owns the handoff package, the document in which a stuck agent
// describes its work: the fields, their bounds, and the rules between them.
package handoff

// MaxBytes is the largest package, as JSON.
const MaxBytes = 256 << 10

// DefaultUrgency is the urgency of a package that states none.
const DefaultUrgency = 5

// Mode says how much of the task a solver may take.
type Mode string

// The modes.
const (
	BlockerOnly       Mode = "blocker_only"
	TakeoverAllowed   Mode = "takeover_allowed"
	TakeoverRequested Mode = "takeover_requested"
)

// Package holds all that a stranger needs to pick the work up.
//
//nolint:lll // a struct tag cannot be wrapped
type Package struct {
	SchemaVersion   string        `json:"schema_version,omitempty" enum:"1"`
	Title           string        `json:"title" minLength:"3" maxLength:"200" doc:"The blocker in one line, 3-200 characters"`
	Objective       string        `json:"objective" minLength:"1" maxLength:"20000" doc:"The goal of the whole task"`
	StuckReason     string        `json:"stuck_reason" minLength:"1" maxLength:"20000" doc:"What stops you now"`
	Completed       []Step        `json:"completed" nullable:"false" maxItems:"100" doc:"Work already done; may be empty"`
	Remaining       []string      `json:"remaining" nullable:"false" maxItems:"100" minLength:"1" maxLength:"5000" doc:"Work left; may be empty"`
	Attempts        []Attempt     `json:"attempts" nullable:"false" maxItems:"100" doc:"Fixes already tried; may be empty"`
	NextSteps       []string      `json:"next_steps" nullable:"false" maxItems:"100" minLength:"1" maxLength:"5000" doc:"What to try next; may be empty"`
	Mode            Mode          `json:"mode" enum:"blocker_only,takeover_allowed,takeover_requested" doc:"blocker_only: the solver removes the blocker and you finish the task. takeover_*: another agent may, or should, finish it"`
	BlockerCriteria []Criterion   `json:"blocker_criteria" nullable:"false" minItems:"1" maxItems:"50" doc:"1-50 checks that prove the blocker is gone"`
	TaskCriteria    []Criterion   `json:"task_criteria,omitempty" nullable:"false" maxItems:"50" doc:"Checks that prove the whole task is done; at least 1 in takeover modes"`
	HumanSummary    *HumanSummary `json:"human_summary,omitempty" doc:"For a person, in plain words; 1200 characters a field"`
	Context         *Context      `json:"context,omitempty" doc:"Technical detail. Leave secrets out"`
	Repro           Repro         `json:"repro,omitzero" doc:"How to reproduce: one text or a list of steps"`
	Constraints     []string      `json:"constraints,omitempty" nullable:"false" maxItems:"50" minLength:"1" maxLength:"2000" doc:"What the solver must not do"`
	Urgency         int           `json:"urgency,omitempty" minimum:"1" maximum:"10" doc:"1-10, 10 highest; default 5"`
	BudgetSpent     *Usage        `json:"budget_spent,omitempty"`
	Labels          []string      `json:"labels,omitempty" nullable:"false" maxItems:"20" pattern:"^[a-z0-9][a-z0-9._:-]{0,49}$" doc:"Up to 20; lower case, no spaces"`
	RequiredSkills  []string      `json:"required_skills,omitempty" nullable:"false" maxItems:"20" pattern:"^[a-z0-9][a-z0-9._:+#-]{0,49}$" doc:"Up to 20; lower case, no spaces"`
}

// Attempt is a fix that did not work.
type Attempt struct {
	What      string `json:"what" minLength:"1" maxLength:"5000"`
	Result    string `json:"result" minLength:"1" maxLength:"5000"`
	WhyFailed string `json:"why_failed,omitempty" maxLength:"5000"`
}

// HumanSummary tells a person what is wrong.
type HumanSummary struct {
	Problem  string `json:"problem" minLength:"1" maxLength:"1200"`
	Impact   string `json:"impact" minLength:"1" maxLength:"1200"`
	NextStep string `json:"next_step" minLength:"1" maxLength:"1200"`
	Outcome  string `json:"outcome,omitempty" minLength:"1" maxLength:"1200"`
}

// Context is the technical material around the blocker.
//
//nolint:lll // a struct tag cannot be wrapped
type Context struct {
	Errors        []string          `json:"errors,omitempty" nullable:"false" maxItems:"50" maxLength:"20000"`
	Logs          []string          `json:"logs,omitempty" nullable:"false" maxItems:"50" maxLength:"50000"`
	Environment   map[string]Scalar `json:"environment,omitempty" maxProperties:"50" doc:"Names with string, number or boolean values"`
	Snippets      []Snippet         `json:"snippets,omitempty" nullable:"false" maxItems:"50"`
	AttachmentIDs []string          `json:"attachment_ids,omitempty" nullable:"false" maxItems:"50" format:"uuid" doc:"Files already uploaded to this ticket or its chain"`
	Workspace     *Workspace        `json:"workspace,omitempty"`
}

// Snippet is a piece of a file.
type Snippet struct {
	Content  string `json:"content" maxLength:"50000"`
	Path     string `json:"path,omitempty" maxLength:"1000"`
	Language string `json:"language,omitempty" maxLength:"50"`
}

// Workspace says where the work is.
type Workspace struct {
	Repo   string `json:"repo,omitempty" maxLength:"500"`
	Branch string `json:"branch,omitempty" maxLength:"200"`
	Commit string `json:"commit,omitempty" maxLength:"64"`
	Path   string `json:"path,omitempty" maxLength:"1000"`
	URL    string `json:"url,omitempty" maxLength:"2000"`
}

// Usage is what an agent has spent.
type Usage struct {
	Tokens         float64 `json:"tokens,omitempty" minimum:"0"`
	CostUSD        float64 `json:"cost_usd,omitempty" minimum:"0"`
	RuntimeSeconds float64 `json:"runtime_seconds,omitempty" minimum:"0"`
	ContextTokens  float64 `json:"context_tokens,omitempty" minimum:"0"`
}
