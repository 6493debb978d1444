package mcp

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gatehouse-mcp/gatehouse/internal/gateway"
	"github.com/gatehouse-mcp/gatehouse/internal/plugin"
)

// Describe returns a tool as tools/list publishes it.
func Describe(operation *plugin.Operation) ([]byte, error) {
	type annotations struct {
		Title       string `json:"title"`
		ReadOnly    bool   `json:"readOnlyHint"`
		Destructive bool   `json:"destructiveHint"`
		Idempotent  bool   `json:"idempotentHint"`
	}
	input, err := inputSchema(operation)
	if err != nil {
		return nil, err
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
		annotations{operation.Title, operation.Access == plugin.Read, operation.Destructive, operation.Idempotent},
	})
}

var idempotencySchema = fmt.Appendf(nil, `{"type":"string","maxLength":%d,"description":%q}`, gateway.MaxIdempotencyKey,
	"Optional. Any unique text; repeat it when you retry, and the change is made only once.")

// inputSchema adds to a write's arguments the one that the door takes for itself.
func inputSchema(operation *plugin.Operation) (jsontext.Value, error) {
	if operation.Access == plugin.Read {
		return operation.Input.JSON, nil
	}
	var root, properties map[string]jsontext.Value
	if err := cmp.Or(json.Unmarshal(operation.Input.JSON, &root), json.Unmarshal(root["properties"], &properties)); err != nil {
		return nil, err
	}
	properties[gateway.IdempotencyArgument] = idempotencySchema
	root["properties"], _ = json.Marshal(properties, json.Deterministic(true)) // they were just decoded
	return json.Marshal(root, json.Deterministic(true))
}
