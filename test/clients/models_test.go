//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// Claude Code and Gemini call a tool only when a model asks. These stand-ins ask
// for one, and then say back the whole conversation, which holds its result.

func claudeModel(t *testing.T, tool string) string {
	return model(t, func(conversation string) []object {
		block, stop := object{"type": "tool_use", "id": "toolu_1", "name": tool, "input": object{}}, "tool_use"
		delta := object{"type": "input_json_delta", "partial_json": "{}"}
		if strings.Contains(conversation, `"type":"tool_result"`) {
			block, delta, stop = object{"type": "text", "text": ""}, object{"type": "text_delta", "text": conversation}, "end_turn"
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		return []object{
			{"type": "message_start", "message": object{
				"id": "msg_" + stop, "type": "message", "role": "assistant", "model": "stand-in", "content": []object{}, "usage": usage,
			}},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
			{"type": "message_stop"},
		}
	})
}

func geminiModel(t *testing.T, tool string) string {
	return model(t, func(conversation string) []object {
		part := object{"functionCall": object{"name": tool, "args": object{}}}
		if strings.Contains(conversation, `"functionResponse"`) {
			part = object{"text": conversation}
		}
		return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
	})
}

// model answers every request with server-sent events, and returns its URL.
func model(t *testing.T, answer func(conversation string) []object) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages, Contents json.RawMessage }
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &request)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range answer(string(request.Messages) + string(request.Contents)) {
			if name, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			data, _ := json.Marshal(event)
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}
