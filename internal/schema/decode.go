package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth is how deeply a request's JSON may nest.
	MaxDepth = 64
	// maxNumber and maxExponent keep exact arithmetic on a number cheap.
	maxNumber   = 100
	maxExponent = 400
)

// ErrTooDeep refuses JSON that nests past [MaxDepth].
var ErrTooDeep = fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)

var errLongNumber = fmt.Errorf("a number is past the limit of %d digits and an exponent of %d", maxNumber, maxExponent)

type reader struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// WithDecoder runs read on a pooled decoder of data. What the decoder returns
// are slices of data itself.
func WithDecoder(data []byte, read func(*jsontext.Decoder) error, options ...jsontext.Options) error {
	r := readers.Get().(*reader)
	r.source = *bytes.NewBuffer(data)
	r.decoder.Reset(&r.source, options...)
	err := read(&r.decoder)
	if err == nil && len(bytes.Trim(r.decoder.UnreadBuffer(), " \t\r\n")) > 0 {
		err = errors.New("more text follows the JSON value")
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.source = bytes.Buffer{}
	r.decoder.Reset(&r.source)
	readers.Put(r)
	return err
}

// Decode reads one JSON value. Numbers keep their digits, as [json.Number].
// Duplicate keys and invalid UTF-8 are refused, so that every later reader
// sees the same value.
func Decode(data []byte) (value any, err error) {
	err = WithDecoder(data, func(decoder *jsontext.Decoder) error {
		value, err = decodeValue(decoder)
		return err
	})
	return value, err
}

// Next is [Decode] for a decoder's next value. If that is JSON but past a
// limit, it skips the rest of it, and the decoder can go on.
func Next(decoder *jsontext.Decoder) (value any, pastLimit, err error) {
	depth := decoder.StackDepth()
	value, err = decodeValue(decoder)
	if errors.Is(err, errLongNumber) || errors.Is(err, ErrTooDeep) {
		for pastLimit, err = err, nil; err == nil && decoder.StackDepth() > depth; {
			_, err = decoder.ReadToken()
		}
	}
	return value, pastLimit, err
}

// CheckDepth returns [ErrTooDeep] for JSON that nests too deeply.
func CheckDepth(data []byte) error {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return nil
	}
	return WithDecoder(data, func(decoder *jsontext.Decoder) error {
		for {
			if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() == 0 {
				return err
			}
			if decoder.StackDepth() > MaxDepth {
				return ErrTooDeep
			}
		}
	})
}

func decodeValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return decodeNumber(token.String())
	case 't', 'f':
		return token.Bool(), nil
	case '{':
		return decodeObject(decoder)
	case '[':
		return decodeArray(decoder)
	default:
		return nil, nil
	}
}

func decodeObject(decoder *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name := token.String()
		if object[name], err = decodeValue(decoder); err != nil {
			return nil, err
		}
	}
}

func decodeArray(decoder *jsontext.Decoder) ([]any, error) {
	array := []any{}
	for decoder.PeekKind() != ']' {
		item, err := decodeValue(decoder)
		if err != nil {
			return nil, err
		}
		array = append(array, item)
	}
	_, err := decoder.ReadToken()
	return array, err
}

func decodeNumber(digits string) (json.Number, error) {
	exponent := 0
	if at := strings.IndexAny(digits, "eE"); at >= 0 {
		exponent, _ = strconv.Atoi(digits[at+1:]) // out of range gives the largest int
	}
	if len(digits) > maxNumber || exponent > maxExponent || exponent < -maxExponent {
		return "", errLongNumber
	}
	return json.Number(digits), nil
}

// Encode is the inverse of [Decode]. Keys are sorted, so that equal values
// give equal bytes.
func Encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Explain words an error from reading JSON for the one who sent it.
func Explain(err error) string {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case ok && errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Sprintf("the key %.64q appears twice", syntax.JSONPointer.LastToken())
	case ok:
		return fmt.Sprintf("%v at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return err.Error()
}

// IsJSON reports whether a Content-Type is application/json or a +json type.
func IsJSON(contentType string) bool {
	media, _, _ := strings.Cut(contentType, ";")
	media = strings.ToLower(strings.TrimSpace(media))
	return media == "application/json" || strings.HasSuffix(media, "+json")
}
