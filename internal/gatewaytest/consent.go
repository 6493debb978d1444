package gatewaytest

import (
	"net/http"

	"github.com/stretchr/testify/require"
)

// Approve opens an authorization request, and presses Approve with every
// offered scope ticked. It returns the redirect to the client.
func (b *Browser) Approve(request string) Response {
	b.T.Helper()
	page := b.Get(request)
	require.Equal(b.T, http.StatusOK, page.Status, page.Body)
	b.Token = page.Find(`name="token" value="(.*?)"`)
	fields := []string{"decision", "approve"}
	for _, scope := range page.FindAll(`name="scope" value="(.*?)"`) {
		fields = append(fields, "scope", scope)
	}
	answer := b.Submit(page.Find(`<form class="stack" method="post" action="(.*?)"`), fields...)
	require.Equal(b.T, http.StatusSeeOther, answer.Status, answer.Body)
	return answer
}
