package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatehouse-mcp/gatehouse/internal/gatewaytest"
	"github.com/gatehouse-mcp/gatehouse/internal/testbed"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gatehouse": main}) }

// TestCommands runs the scripts in testdata against the real binary. Each has
// free addresses in $LISTEN, $OPS and $SPARE, and these commands besides the usual:
//
//	keep NAME [REGEXP]             sets $NAME to the last stdout, or to the regexp's group in it
//	ready URL                      waits until the URL answers 200
//	call URL KEY TOOL ARGS REGEXP  requires a tools/call to match within 2 s; stdout is the reply
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"LISTEN", "OPS", "SPARE"} {
				env.Setenv(name, testbed.FreeAddress())
			}
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"keep": keep, "ready": ready, "call": call},
	})
}

func keep(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		match := regexp.MustCompile(args[1]).FindStringSubmatch(value)
		if match == nil {
			ts.Fatalf("no match for %s", args[1])
		}
		value = match[1]
	}
	ts.Setenv(args[0], value)
}

func ready(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, 30*time.Second, "^200 ", func() (*http.Request, error) { return http.NewRequest(http.MethodGet, args[0], nil) })
}

func call(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, 2*time.Second, args[4], func() (*http.Request, error) {
		request, err := http.NewRequest(http.MethodPost, args[0], strings.NewReader(gatewaytest.CallBody(args[2], args[3])))
		if err == nil {
			request.Header.Set("Authorization", "Bearer "+args[1])
		}
		return request, err
	})
}

// await repeats a request until "STATUS BODY" matches the pattern.
func await(ts *testscript.TestScript, patience time.Duration, pattern string, build func() (*http.Request, error)) {
	want := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		request, err := build()
		ts.Check(err)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		got := fmt.Sprint(err)
		if err == nil {
			body, _ := io.ReadAll(response.Body)
			got = fmt.Sprintf("%d %s", response.StatusCode, body)
			ts.Check(response.Body.Close())
		}
		if want.MatchString(got) {
			fmt.Fprint(ts.Stdout(), got)
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("no match for %s in %.2000s", pattern, got)
		}
	}
}
