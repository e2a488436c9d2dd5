package lang

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText turns a file as an editor saved it into UTF-8 with LF line ends.
// It takes UTF-8, and UTF-16 that starts with a byte order mark.
func DecodeText(data []byte) (string, error) {
	var err error
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // or else it has no byte order mark, and needs no copy
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	text := string(data)
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return "", errors.New("it is not UTF-8 text; save it again as UTF-8")
	}
	// Pinned text is decoded again when it is loaded, and must not change.
	text = strings.TrimLeft(text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return text, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
