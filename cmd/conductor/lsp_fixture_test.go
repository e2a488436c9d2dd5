//go:build unix

package main

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os/exec"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
)

type lspPosition struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type lspRange struct{ Start, End lspPosition }

type lspDiagnostics struct {
	URI         string
	Version     int
	Diagnostics []struct {
		Range   lspRange
		Message string
	}
}

type object = map[string]any

// editor drives `conductor lsp` over its stdin and stdout.
type editor struct {
	*user
	server    *exec.Cmd
	conn      *jsonrpc2.Conn
	published chan *lspDiagnostics
	versions  map[string]int
}

func (u *user) editor(flags ...string) *editor {
	e := &editor{user: u, server: u.command("conductor", append([]string{"lsp"}, flags...)...), published: make(chan *lspDiagnostics, 10_000), versions: map[string]int{}}
	in, err := e.server.StdinPipe()
	must(u, err)
	out, err := e.server.StdoutPipe()
	must(u, err)
	must(u, e.server.Start())
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{}), e)
	u.Cleanup(e.quit)
	e.call("initialize", object{}, nil)
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params lspDiagnostics
	if request.Method != "textDocument/publishDiagnostics" || json.Unmarshal(*request.Params, &params) != nil {
		e.Errorf("%s: %s", request.Method, *request.Params)
	}
	e.published <- &params
}

func (e *editor) quit() {
	if e.server.ProcessState == nil {
		e.call("shutdown", nil, nil)
		must(e, e.conn.Notify(context.Background(), "exit", nil))
		<-e.conn.DisconnectNotify()
		must(e, e.server.Wait())
	}
}

func (e *editor) call(method string, params, result any) {
	e.Helper()
	must(e, e.conn.Call(context.Background(), method, params, result))
}

func (e *editor) uri(name string) string {
	if strings.HasPrefix(name, "file:") {
		return name
	}
	return (&url.URL{Scheme: "file", Path: e.dir + "/" + name}).String()
}

// set opens a file with this text, or replaces that of its buffer.
func (e *editor) set(name, text string) {
	e.versions[name]++
	document := object{"uri": e.uri(name), "version": e.versions[name]}
	method, params := "textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": text}}}
	if e.versions[name] == 1 {
		method, document["text"] = "textDocument/didOpen", text
	}
	must(e, e.conn.Notify(context.Background(), method, params))
}

// diagnostics waits for the next that are sent for a file, as its buffer now is.
func (e *editor) diagnostics(name string) *lspDiagnostics {
	e.Helper()
	for {
		select {
		case sent := <-e.published:
			if sent.URI == e.uri(name) && sent.Version == e.versions[name] {
				return sent
			}
		case <-time.After(time.Minute):
			e.Fatalf("no diagnostics came for %s", name)
		}
	}
}

// ask sets a buffer, and makes a request at the place of its "‸".
func (e *editor) ask(method, name, marked string, result any) {
	e.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	e.set(name, before+after)
	line := before[strings.LastIndexByte(before, '\n')+1:]
	at := lspPosition{strings.Count(before, "\n"), len(utf16.Encode([]rune(line)))}
	e.call("textDocument/"+method, object{"textDocument": object{"uri": e.uri(name)}, "position": at}, result)
}

// within returns the text of a range that lies on one line.
func (r lspRange) within(text string) string {
	units := utf16.Encode([]rune(strings.Split(text, "\n")[r.Start.Line]))
	return string(utf16.Decode(units[r.Start.Character:r.End.Character]))
}
