package chassis_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"github.com/gatehouse-mcp/gatehouse/internal/service"
	"github.com/gatehouse-mcp/gatehouse/internal/store"
	"github.com/gatehouse-mcp/gatehouse/internal/store/storetest"
	"github.com/gatehouse-mcp/gatehouse/sdk"
	"github.com/gatehouse-mcp/gatehouse/services/chassis"
	"github.com/gatehouse-mcp/gatehouse/services/chassis/chassistest"
)

func TestMain(m *testing.M) { os.Exit(storetest.Main(m)) }

type note struct {
	Text  string   `json:"text" minLength:"1"`
	Tags  []string `json:"tags,omitempty"`
	Count int      `json:"count,omitempty"`
	Mood  *string  `json:"mood,omitempty" nullable:"true" enum:"calm,cross"`
}

// notes echoes a note, and sends an upload back as a download.
func notes() *chassis.API {
	api := chassis.NewAPI(chassis.Config{
		Title: "Notes", Version: "1", Prefix: "/v1",
		Rename: map[chassis.Code]chassis.Code{chassis.Internal: {Status: 502, Name: "broken"}},
		Strip:  func(r rune) bool { return r == '\u202e' },
	})
	chassis.Register(
		api,
		huma.Operation{OperationID: "echo", Method: http.MethodPost, Path: "/notes", Middlewares: chassis.Needs("write", "all")},
		func(_ context.Context, _ *sdk.Caller, in *chassis.Reply[note]) (*chassis.Reply[note], error) {
			switch in.Body.Text {
			case "fail":
				return nil, errors.New("private cause")
			case "panic":
				panic("private cause")
			case "busy":
				return nil, chassis.Code{Status: 503, Name: "busy"}.Errorf("Later.").WithHeader("Retry-After", "7")
			}
			return in, nil
		},
	)
	chassis.Register(api, huma.Operation{OperationID: "mirror", Method: http.MethodPost, Path: "/files"},
		func(_ context.Context, _ *sdk.Caller, in *struct{ chassis.Upload }) (*chassis.Download, error) {
			file, err := in.ReadFile()
			if err != nil {
				return nil, err
			}
			return chassis.NewDownload(file.Name, file.Content), nil
		})
	return api
}

func start(t *testing.T, options ...func(*service.Deps)) (*chassistest.Server, *chassistest.Client) {
	server := chassistest.Start(t, service.Service{
		Name:   "notes",
		Schema: store.Schema{Name: "notes", Files: fstest.MapFS{"migrations/001_none.sql": {}}},
		Start:  func(_ context.Context, deps service.Deps) (http.Handler, error) { return notes().Handler(deps), nil },
	}, options...)
	return server, server.As(chassistest.NewCaller(chassistest.NewTeam(), "member", "write")).Under("/v1")
}

func TestOnlyAValidTokenWithTheScopeGetsIn(t *testing.T) {
	server, client := start(t)
	server.WithToken("").Get("/v1/notes").Fails(401, "missing_token")
	for _, token := range []string{
		"garbage",
		chassistest.Token(t, "staging", "notes", client.Caller),
		chassistest.Token(t, chassistest.Environment, "other", client.Caller),
		chassistest.Token(t, chassistest.Environment, "notes", &sdk.Caller{}),
	} {
		server.WithToken(token).Get("/v1/notes").Fails(401, "invalid_token")
	}
	failure := server.As(chassistest.NewCaller(client.Caller.Team, "owner")).Post("/v1/notes", []byte("{")).Fails(403, "insufficient_scope")
	require.Equal(t, "write or all", failure.Details["required_scope"])
}

func TestOutagesAre503(t *testing.T) {
	keys := httptest.NewServer(http.NotFoundHandler())
	defer keys.Close()
	server, client := start(t, func(deps *service.Deps) {
		deps.Verifier, deps.Log = sdk.NewVerifier(keys.URL, chassistest.Environment, "notes"), slog.New(slog.DiscardHandler)
	})
	client.Get("/notes").Fails(503, "backend_unavailable")
	server.WithToken("").Get("/readyz").Is(200)
	require.NoError(t, server.DB.Close())
	server.WithToken("").Get("/readyz").Fails(503, "backend_unavailable")
	server.WithToken("").Get("/healthz").Is(200)
}

func TestRequestIDsAreEchoedWhenValid(t *testing.T) {
	_, client := start(t)
	require.Equal(t, "trace_0001", client.WithHeader("X-Request-Id", "trace_0001").Get("/none").Fails(404, "not_found").RequestID)
	require.Len(t, client.WithHeader("X-Request-Id", "<b>bold</b>").Get("/notes").Fails(405, "method_not_allowed").RequestID, 36)
}

func TestBadBodiesNameTheirCause(t *testing.T) {
	_, client := start(t)
	for body, cause := range map[string]string{
		``:                                    "required",
		`{"text":`:                            "not valid JSON",
		`{"text":"a"} {}`:                     "goes on",
		`{"text":"a","text":"b"}`:             "duplicate",
		"{\"text\":\"\xff\"}":                 "UTF-8",
		`{"text":"a","tags":["b","c\u0000"]}`: "tags[1]: must be UTF-8 text without NUL",
		`{"text":"a","Count":1}`:              "Count: unexpected property",
		`{"text":"\u202e"}`:                   "text: expected length",
		strings.Repeat("[", 65):               "64 levels",
	} {
		require.Contains(t, client.Post("/notes", []byte(body)).Fails(422, "invalid_request").Message, cause)
	}
	failure := client.Post("/notes", chassistest.Object{"text": 5}).Fails(422, "invalid_request")
	require.Equal(t, []any{chassistest.Object{"path": "text", "message": "expected string"}}, failure.Details["errors"])
	client.Post("/notes?q=%00", note{Text: "a"}).Fails(422, "invalid_request")
	client.Post("/notes", note{Text: strings.Repeat("a", chassis.MaxBody)}).Fails(413, "payload_too_large")
	client.WithHeader("Content-Type", "text/plain").Post("/notes", note{Text: "a"}).Fails(415, "unsupported_media_type")
}

func TestHarmlessVariantsOfABodyAreAccepted(t *testing.T) {
	_, client := start(t)
	reply := client.WithHeader("Content-Type", "application/vnd.notes+json; charset=utf-8").
		Post("/notes", []byte("\ufeff{\r\n"+`"text":"a\u202eb\\u0000","count":5.0,"mood":null}`+"\r\n")).Is(200)
	require.JSONEq(t, `{"text":"ab\\u0000","count":5}`, string(reply.Body))
}

func TestCausesGoToTheLogOnly(t *testing.T) {
	var log bytes.Buffer
	_, client := start(t, func(deps *service.Deps) { deps.Log = slog.New(slog.NewTextHandler(&log, nil)) })
	for _, text := range []string{"fail", "panic"} {
		reply := client.Post("/notes", note{Text: text})
		require.Regexp(t, reply.Fails(502, "broken").RequestID+".*private cause", log.String())
		require.NotContains(t, string(reply.Body), "private")
	}
	require.Equal(t, "7", client.Post("/notes", note{Text: "busy"}).Is(503).Header.Get("Retry-After"))
}

func TestFilesGoUpEitherWayAndComeDownInert(t *testing.T) {
	_, client := start(t)
	form := func(content []byte, fields ...string) *chassistest.Response {
		var body bytes.Buffer
		writer := multipart.NewWriter(&body)
		for _, field := range fields {
			part, err := writer.CreateFormFile(field, `C:\files\page.html`)
			require.NoError(t, err)
			_, _ = part.Write(content)
		}
		require.NoError(t, writer.Close())
		return client.WithHeader("Content-Type", writer.FormDataContentType()).Post("/files", body.Bytes())
	}
	raw := client.WithHeader("Content-Type", "text/html")
	largest := bytes.Repeat([]byte("<html>\x00\xff"), chassis.MaxFile/8)
	for _, reply := range []*chassistest.Response{form(largest, "file"), raw.Post("/files?filename=../pa%0D%0Age.html", largest)} {
		require.True(t, bytes.Equal(largest, reply.Is(200).Body))
		require.Equal(t, "application/octet-stream", reply.Header.Get("Content-Type"))
		require.Equal(t, "attachment; filename=page.html", reply.Header.Get("Content-Disposition"))
		require.Equal(t, "nosniff", reply.Header.Get("X-Content-Type-Options"))
	}
	form(append(largest, 0), "file").Fails(413, "payload_too_large")
	raw.Post("/files?filename=a", append(largest, 0)).Fails(413, "payload_too_large")
	for _, reply := range []*chassistest.Response{
		form([]byte("a")), form([]byte("a"), "other"), form([]byte("a"), "file", "file"), form(nil, "file"),
		raw.Post("/files", []byte("a")),
	} {
		reply.Fails(422, "invalid_request")
	}
}

func TestTheDocumentSuitsTheGateway(t *testing.T) {
	document, err := notes().Document()
	require.NoError(t, err)
	compact := strings.Join(strings.Fields(string(document)), "")
	for _, want := range []string{`"/v1/notes"`, `"enum":["calm","cross",null]`, `"multipart/form-data"`, `"request_id"`} {
		require.Contains(t, compact, want)
	}
	require.NotContains(t, compact, "$schema")
	require.NotContains(t, compact, `["array","null"]`)
}
