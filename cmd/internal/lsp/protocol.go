package lsp

// The parts of the Language Server Protocol that the server uses.

// position counts lines from 0, and characters in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

// documentParams covers every message about one document.
type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	Position       position `json:"position"`
	ContentChanges []struct {
		Text string `json:"text"`
	} `json:"contentChanges"`
}

type initializeResult struct {
	Capabilities struct {
		Sync struct {
			OpenClose bool `json:"openClose"`
			Change    int  `json:"change"`
			Save      bool `json:"save"`
		} `json:"textDocumentSync"`
		Completion struct {
			TriggerCharacters []string `json:"triggerCharacters"`
		} `json:"completionProvider"`
		Hover      bool `json:"hoverProvider"`
		Definition bool `json:"definitionProvider"`
		Formatting bool `json:"documentFormattingProvider"`
	} `json:"capabilities"`
	ServerInfo struct {
		Name string `json:"name"`
	} `json:"serverInfo"`
}

func capabilities() (result initializeResult) {
	const wholeText = 1
	can := &result.Capabilities
	can.Sync.OpenClose, can.Sync.Change, can.Sync.Save = true, wholeText, true
	can.Completion.TriggerCharacters = []string{".", `"`, "/"}
	can.Hover, can.Definition, can.Formatting = true, true, true
	result.ServerInfo.Name = "conductor"
	return result
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

const (
	severityError   = 1
	severityWarning = 2

	codeNotInitialized = -32002
)

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type itemKind int

const (
	kindFunction  itemKind = 3
	kindVariable  itemKind = 6
	kindBlock     itemKind = 7
	kindAttribute itemKind = 10
	kindValue     itemKind = 12
	kindFile      itemKind = 17
)

type completionItem struct {
	Label         string   `json:"label"`
	Kind          itemKind `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation *markup  `json:"documentation,omitempty"`
	TextEdit      textEdit `json:"textEdit"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

func markdown(text string) *markup {
	if text == "" {
		return nil
	}
	return &markup{"markdown", text}
}

type hover struct {
	Contents *markup   `json:"contents"`
	Range    textRange `json:"range"`
}
