package steerd

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// People write one name or number in several ways. A record is indexed under its
// other spellings, and a query is tried in its own, so either may be the odd one.

const (
	// minNumber is how many digits make a phone number, or enough of one's end to find it by.
	minNumber = 6
	// maxRespaced is the most words that a query may have to be tried with each space left out.
	maxRespaced = 4
)

var (
	digraphs      = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "å", "aa")
	numberPattern = regexp.MustCompile(`\d(?:[ ()./\p{Pd}]{0,3}\d){1,19}`)
	nonDigits     = regexp.MustCompile(`\D`)
	// abroad is how a number starts if it has a country code, and countryCode is that code.
	abroad      = regexp.MustCompile(`^[ (]*(\+|00)`)
	countryCode = regexp.MustCompile(`^([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})`)
)

// spellings returns text, and text with "ü" as "ue" and the like if that differs.
func spellings(text string) []string {
	text = strings.ToLower(norm.NFC.String(text))
	return slices.Compact([]string{text, digraphs.Replace(text)})
}

// join writes words as one, unless that is longer than is compared.
func join(words []string) (string, bool) {
	joined := strings.Join(words, "")
	return joined, utf8.RuneCountInString(joined) <= maxWord
}

// wholeWords returns the words of text, and each run of up to longest of them as
// one word: "mc", "donald" and "mcdonald".
func wholeWords(text string, longest int) (found []string) {
	for _, spelling := range spellings(text) {
		words := splitWords(spelling)
		for start := range words {
			for end := start + 1; end <= min(start+longest, len(words)); end++ {
				joined, fits := join(words[start:end])
				if !fits {
					break
				}
				found = append(found, joined)
			}
		}
	}
	return found
}

// numbers returns the digits of each phone number in text, with and without the
// "(0)" that is dialled only from within its country.
func numbers(text string) (found []string) {
	for _, written := range numberPattern.FindAllString(norm.NFKC.String(text), -1) {
		for _, number := range []string{written, strings.ReplaceAll(written, "(0)", "")} {
			if digits := nonDigits.ReplaceAllString(number, ""); len(digits) >= minNumber {
				found = append(found, digits)
			}
		}
	}
	return found
}

// matchingWords returns every query word that finds text, in any spelling.
func matchingWords(text string) []string {
	var words []string
	for _, spelling := range spellings(text) {
		for unspaced := range strings.FieldsSeq(spelling) {
			parts := splitWords(unspaced)
			words = append(words, parts...)
			words = append(words, shorten(strings.Join(parts, "")))
		}
	}
	found := wholeWords(text, 2)
	for _, number := range numbers(text) {
		words = append(words, number)
		for start := range len(number) - minNumber + 1 {
			found = append(found, number[start:])
		}
	}
	return append(found, wordPrefixes(words)...)
}

// queryVariants returns the ways to read a query. A record matches if it has every
// word of any one of them.
func queryVariants(query string) (found [][]string) {
	for _, spelling := range spellings(query) {
		words := splitWords(spelling)
		found = append(found, distinct(slices.Clone(words)))
		for start := range words {
			for end := start + 2; end <= len(words); end++ {
				if len(words) > maxRespaced && end-start < len(words) {
					continue
				}
				if joined, fits := join(words[start:end]); fits {
					found = append(found, slices.Concat(words[:start], []string{joined}, words[end:]))
				}
			}
		}
	}
	for _, number := range asPhoneNumber(query) {
		found = append(found, []string{number})
	}
	slices.SortFunc(found, slices.Compare)
	return slices.CompactFunc(found, slices.Equal)
}

// asPhoneNumber reads a query as a phone number. It leaves out what depends on where the
// number is dialled from: leading zeros, and then a country code.
func asPhoneNumber(query string) []string {
	if strings.ContainsFunc(query, unicode.IsLetter) {
		return nil
	}
	digits := nonDigits.ReplaceAllString(strings.ReplaceAll(query, "(0)", ""), "")
	digits = strings.TrimLeft(digits, "0")
	numbers := []string{digits}
	if abroad.MatchString(query) {
		numbers = append(numbers, countryCode.ReplaceAllString(digits, ""))
	}
	return slices.DeleteFunc(numbers, func(number string) bool { return len(number) < minNumber || len(number) > maxWord })
}
