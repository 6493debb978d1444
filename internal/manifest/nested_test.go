package manifest_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
)

const orders = `
paths:
  /orders:
    post:
      operationId: order
      parameters: [{name: where, in: query, style: deepObject, schema: {type: object}}]
      requestBody: {content: {application/json: {schema: {properties: {
        account_id: {}, order: {type: object}, filter: {type: object}, to: {properties: {account_id: {}}}}}}}}
`

func TestAReservedNameHoldsAtEveryDepth(t *testing.T) {
	const manifest = `
operations:
  order:
    scopes: a
    arguments: {account_id: {bind: team.slug}, owner: {from: "filter[owner]", in: query, hide: true}}`
	_, client := serve(t, folder(manifest, orders), gatewaytest.Echo)
	for _, arguments := range []string{
		`{"order":{"sku":"a","account_id":"other"}}`,
		`{"order":{"lines":[{"buyer":{"AccountId":"other"}}]}}`,
		`{"order":{"account id":"other"}}`,
		`{"order":{"buyer.account_id":"other"}}`,
		`{"order":{"buyer[account_id][0]":"other"}}`,
		`{"to":{"account_id":"other"}}`,
		`{"filter":{"owner":"other"}}`,
	} {
		assert.Contains(t, client.Call("order", arguments).Text("error.message"), "must not set", arguments)
		assert.Equal(t, "invalid_request", client.REST("POST", "/r/orders", arguments).Code(), arguments)
	}
	assert.Equal(t, "invalid_request", client.Call("order", `{"where":{"account_id":"other"}}`).Code())
	client.Must("order", `{"order":{"sku":"account_id","account":{"name":"a"},"owner":"b"}}`)
}

func TestAPluginMayFreeAReservedNameInOneArgument(t *testing.T) {
	const manifest = `
operations:
  order:
    scopes: a
    arguments: {account_id: {bind: team.slug}, %s}`
	_, client := serve(t, folder(fmt.Sprintf(manifest, "to: {}, filter: {}, order: {free: [account_id]}, where: {free: [account_id]}"),
		orders), gatewaytest.Echo)
	sent := client.Must("order", `{"to":{"account_id":"b"},"order":{"account_id":"c"},"where":{"account_id":"d"}}`)
	assert.JSONEq(t, `{"account_id":"acme","to":{"account_id":"b"},"order":{"account_id":"c"}}`, sent.Text("body"))
	assert.Equal(t, "invalid_request", client.Call("order", `{"filter":{"account_id":"b"}}`).
		Code(), "an empty entry frees only what the document has")

	_, err := folder(fmt.Sprintf(manifest, "order: {free: [acount_id]}"), orders).Load()
	assert.ErrorContains(t, err, `"acount_id" is not hidden, fixed or bound here`)
	report, err := folder(fmt.Sprintf(manifest, "to: {description: Where to.}"), orders).Inspect()
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(report.Notes), `a call that sets to.account_id is refused`)
}
