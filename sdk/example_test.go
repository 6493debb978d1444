package sdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/gatehouse-mcp/gatehouse/sdk"
)

// A handler is a plain function, so one that does not use its host needs no gateway to run.
func ExampleHandler() {
	var divide sdk.Handler = func(_ context.Context, _ sdk.Host, arguments sdk.Arguments) (sdk.Reply, error) {
		var in struct{ Amount, Parts int }
		if err := sdk.Bind(arguments, &in); err != nil {
			return sdk.Reply{}, err
		}
		if in.Parts == 0 {
			return sdk.Reply{}, sdk.Errorf(sdk.InvalidRequest, "Ask for at least one part.")
		}
		return sdk.Reply{Value: map[string]int{"each": in.Amount / in.Parts}}, nil
	}

	reply, _ := divide(context.Background(), nil, sdk.Arguments{"amount": json.Number("12"), "parts": json.Number("4")})
	fmt.Println(reply.Value)
	_, err := divide(context.Background(), nil, sdk.Arguments{"amount": json.Number("12")})
	fmt.Println(sdk.CodeOf(err), err)
	// Output:
	// map[each:3]
	// invalid_request Ask for at least one part.
}

// A backend checks the identity token of each request, and keeps teams apart by the caller's team id.
func ExampleVerifier() {
	verifier := sdk.NewVerifier("http://127.0.0.1:9100/jwks/production", "production", "orders")
	orders := func(w http.ResponseWriter, r *http.Request) {
		caller, err := verifier.Verify(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		switch {
		case errors.Is(err, sdk.ErrInvalidToken):
			http.Error(w, err.Error(), http.StatusUnauthorized)
		case err != nil:
			http.Error(w, "the gateway's keys cannot be read", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "the orders of", caller.Team.ID)
		}
	}

	response := httptest.NewRecorder()
	orders(response, httptest.NewRequest(http.MethodGet, "/orders", nil))
	fmt.Print(response.Code, " ", response.Body)
	// Output: 401 the identity token is not valid: it is not an Ed25519 JWT
}
