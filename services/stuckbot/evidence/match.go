package evidence

import (
	"regexp"
	"strings"
)

// match requires the evidence to name what the criterion names, if it names anything.
func match(field, expected, given string, normalize func(string) string) error {
	if want := normalize(expected); want != "" && want != normalize(given) {
		return &Mismatch{field, expected}
	}
	return nil
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	unquote = strings.NewReplacer(`"`, "", `'`, "")
	// program captures the name in a word such as /usr/bin/python3.12.
	program = regexp.MustCompile(`^(?:[^=]*[/\\])?([^=]+?)(?:-?\d+(?:\.\d+)*)?$`)
)

// plainCommand drops what differs between two machines that run one command:
// quoting, and the program's folder and version.
func plainCommand(command string) string {
	words := strings.Fields(unquote.Replace(command))
	if len(words) > 0 {
		words[0] = program.ReplaceAllString(words[0], "$1")
	}
	return strings.Join(words, " ")
}
