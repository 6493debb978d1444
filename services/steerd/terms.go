package steerd

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Text is cut into terms here and not by the databases, so that both find
// exactly the same records and nothing that a user types is query syntax.

const (
	// symbols count as part of the word that they follow, as in "100%" and "C++".
	symbols = "%_+#"
	// unspaced scripts do not mark their words, so each character is one.
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}`
	// maxWord is how many characters of a word are compared.
	maxWord = 32
)

var (
	accents     = regexp.MustCompile(`[\x{0300}-\x{036f}\x{0591}-\x{05bd}\x{064b}-\x{065f}\p{Cf}]`)
	wordPattern = regexp.MustCompile(`[` + unspaced + `]|[^\pP\pS\pZ\pC` + unspaced + `]+[` + symbols + `]*|[` + symbols + `]`)
	// plainLetters are those whose accent Unicode does not separate.
	plainLetters = strings.NewReplacer(
		"ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "æ", "ae", "œ", "oe", "þ", "th",
		"ʼ", "'", "ʻ", "'", // apostrophes that Unicode counts as letters
	)
)

// splitWords returns the words of text in order, without case or accents.
func splitWords(text string) []string {
	folded := accents.ReplaceAllString(norm.NFKD.String(cases.Fold().String(norm.NFKD.String(text))), "")
	found := wordPattern.FindAllString(plainLetters.Replace(norm.NFC.String(folded)), -1)
	for i, word := range found {
		found[i] = shorten(word)
	}
	return found
}

func shorten(word string) string { return fmt.Sprintf("%.*s", maxWord, word) }

// wordPrefixes returns each start of each word, and each symbol alone. Storing them
// makes every lookup an exact one, which neither database has to merge from the
// lists of many words.
func wordPrefixes(words []string) (found []string) {
	for _, word := range words {
		for i, letter := range word {
			found = append(found, word[:i+len(string(letter))])
			if strings.ContainsRune(symbols, letter) {
				found = append(found, string(letter))
			}
		}
	}
	return distinct(found)
}

func distinct(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}

// terms turns words into the index's terms for one team, facet and level. Each
// thus has an index to itself, and a search never reads another team's entries.
// Terms are stored, so a change here must reset each team's count "refreshed".
func terms(team, facet string, at level, words []string) []string {
	if at != anywhere {
		facet += "\x00" + strconv.Itoa(int(at))
	}
	hashed := make([]string, len(words))
	for i, word := range words {
		sum := sha256.Sum256([]byte(team + "\x00" + facet + "\x00" + word))
		hashed[i] = strconv.FormatUint(binary.BigEndian.Uint64(sum[:])>>8, 36)
	}
	return hashed
}
