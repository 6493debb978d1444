package evidence

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var goodWords = []string{"success", "succeeded", "passed", "pass", "ok", "green", "healthy"}

// statusLine captures the code and the phrase of "200 ok" and of "http/1.1 200 ok".
var statusLine = regexp.MustCompile(`^(?:http(?:/[\d.]+)? )?(\d{3})(?: (.+))?$`)

func goodCode(code float64) bool { return code >= 200 && code < 400 }

// goodStatus reports whether a status is a word for success, or an HTTP status
// line whose code and phrase both say so.
func goodStatus(status string) bool {
	status = strings.ToLower(collapse(status))
	line := statusLine.FindStringSubmatch(status)
	if line == nil {
		return slices.Contains(goodWords, status)
	}
	code, _ := strconv.Atoi(line[1]) // it is three digits
	phrase := line[2]
	agrees := phrase == "" || strings.EqualFold(phrase, http.StatusText(code)) || slices.Contains(goodWords, phrase)
	return agrees && goodCode(float64(code))
}
