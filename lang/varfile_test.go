package lang_test

import (
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/lang"
)

func TestVarFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name = \"Zoë\"\nnote = <<EOT\ntwo\nlines\nEOT\nlist = [1, null]\n"
	want := map[string]string{"name": `"Zoë"`, "note": `"two\nlines\n"`, "list": `[1,null]`}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for form, data := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"no last line end": strings.TrimSpace(clean), "decomposed": strings.Replace(clean, "ë", "e\u0308", 1),
		"JSON": "\ufeff{\r\n\t\"name\": \"Zo\\u00eb\", \"note\": \"two\\nlines\\n\",\r\n\t\"list\": [ 1, null ]\r\n}",
	} {
		text, err := lang.DecodeText([]byte(data))
		inputs, diags := lang.ParseVarFile("team.vars", text)
		got := map[string]string{}
		for _, input := range inputs {
			got[input.Name] = input.Text
		}
		if err != nil || diags.HasErrors() || !maps.Equal(got, want) {
			t.Errorf("%s gives %v, with %v and %v", form, got, err, diags)
		}
	}
}
