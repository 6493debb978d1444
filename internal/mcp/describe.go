package mcp

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// Describe returns a tool as tools/list publishes it.
func Describe(operation *plugin.Operation) ([]byte, error) {
	type annotations struct {
		Title       string `json:"title,omitzero"`
		ReadOnly    bool   `json:"readOnlyHint"`
		Destructive bool   `json:"destructiveHint"`
		Idempotent  bool   `json:"idempotentHint"`
	}
	input, err := inputSchema(operation)
	if err != nil {
		return nil, err
	}
	hints := annotations{
		Title: annotatedTitle(operation), ReadOnly: operation.Access == plugin.Read,
		Destructive: operation.Destructive, Idempotent: operation.Idempotent,
	}
	return json.Marshal(struct {
		Name         string         `json:"name"`
		Title        string         `json:"title"`
		Description  string         `json:"description"`
		InputSchema  jsontext.Value `json:"inputSchema"`
		OutputSchema jsontext.Value `json:"outputSchema,omitzero"`
		Annotations  annotations    `json:"annotations"`
	}{
		operation.Name, operation.Title, operation.Description, input, operation.Output,
		hints,
	})
}

// annotatedTitle is the title for clients of 2025-03-26, which know no other. They
// show the name in its place, so a title that only respells the name is not repeated.
func annotatedTitle(operation *plugin.Operation) string {
	if strings.EqualFold(strings.ReplaceAll(operation.Title, " ", "_"), operation.Name) {
		return ""
	}
	return operation.Title
}

// idempotencySchema is in every write, so it is short. The pipeline checks the key's length.
var idempotencySchema = jsontext.Value(`{"type":"string","description":"Unique; reuse on a retry."}`)

// inputSchema adds to a write's arguments the one that the door takes for itself.
func inputSchema(operation *plugin.Operation) (jsontext.Value, error) {
	if operation.Access == plugin.Read {
		return operation.Input.JSON, nil
	}
	var root, properties map[string]jsontext.Value
	if err := cmp.Or(json.Unmarshal(operation.Input.JSON, &root), json.Unmarshal(root["properties"], &properties)); err != nil {
		return nil, err
	}
	properties[plugin.IdempotencyArgument] = idempotencySchema
	root["properties"], _ = json.Marshal(properties, json.Deterministic(true)) // they were just decoded
	return json.Marshal(root, json.Deterministic(true))
}
