package realm

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxText bounds names, ids and attribute values, which all travel in the
// identity token, and so in a header.
const maxText = 200

// checkText refuses what could not be shown safely on one line.
func checkText(field, value string) error {
	if len(value) > maxText || !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return invalid(field, "the %s must be one line of at most %d bytes", strings.ReplaceAll(field, "_", " "), maxText)
	}
	return nil
}

// fold makes two spellings of a slug, email, role or scope one.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func checkEmail(email string) error {
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email {
		return invalid("email", "%.80q is not an email address", email)
	}
	return checkText("email", email)
}

// optional returns nil for empty text, which the database then leaves out of
// its unique indexes.
func optional(text string) *string {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	return &text
}

// text is the inverse of optional.
func text(optional *string) string {
	if optional == nil {
		return ""
	}
	return *optional
}
