package console

import (
	"cmp"

	"github.com/gatehouse-mcp/gatehouse/internal/connect"
)

func (v *visit) connect() error {
	setup, err := connect.For(cmp.Or(v.r.Query.Get("client"), connect.Clients[0].Name), v.Endpoint.Endpoint, v.r.Query.Has("key"))
	if err != nil {
		return err
	}
	return v.render("connect", "Connect", struct {
		*visit
		Clients []connect.Client
		Setup   *connect.Setup
	}{v, connect.Clients, setup})
}
