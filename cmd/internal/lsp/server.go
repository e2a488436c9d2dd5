// Package lsp is the language server. All that it knows comes from the schema, the
// loader and the compiler that `conductor validate` uses.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/conductor/conductor/lang"
)

// Options are the server's flags.
type Options struct {
	// Policy is as for --policy. With "", each file belongs to the nearest policy.
	Policy string
	Inputs []lang.Input
}

// server is used by one goroutine, so messages take effect in the order sent.
type server struct {
	*workspace
	conn             *jsonrpc2.Conn
	started, stopped bool
	// unpublished is set when diagnostics may have changed.
	unpublished bool
	// published has the URIs, by path, of the files that have diagnostics.
	published map[string]string
}

type inbox chan *jsonrpc2.Request

// Handle queues a message. A nil one marks the end of the stream.
func (in inbox) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) { in <- request }

// Serve speaks to one editor, until it says to exit or goes away.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options Options) error {
	messages := make(inbox, 256)
	s := &server{workspace: newWorkspace(options), published: map[string]string{}}
	s.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}), messages)
	go func() {
		<-s.conn.DisconnectNotify()
		messages <- nil
	}()
	for {
		request := <-messages
		if request == nil || request.Method == "exit" {
			if !s.stopped {
				return errors.New("the editor left without asking the language server to shut down")
			}
			return nil
		}
		var result any
		err := guarded(func() (err error) {
			result, err = s.handle(request)
			return err
		})
		s.reply(ctx, request, result, err)
		// Edits that come faster than they are checked are checked together.
		if s.unpublished && len(messages) == 0 && !s.stopped {
			s.unpublished = false
			s.log(ctx, guarded(func() error { return s.publish(ctx) }))
		}
	}
}

// guarded keeps a fault over one half-typed file from ending the editor's session.
func guarded(act func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return act()
}

// reply ignores a failure to write, which also ends the reading.
func (s *server) reply(ctx context.Context, request *jsonrpc2.Request, result any, err error) {
	refusal, isProtocol := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case request.Notif && isProtocol:
	case request.Notif:
		s.log(ctx, err)
	case isProtocol:
		_ = s.conn.ReplyWithError(ctx, request.ID, refusal)
	case err != nil:
		_ = s.conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()})
	default:
		_ = s.conn.Reply(ctx, request.ID, result)
	}
}

func (s *server) log(ctx context.Context, err error) {
	if err != nil {
		_ = s.conn.Notify(ctx, "window/logMessage", struct {
			Type    int    `json:"type"`
			Message string `json:"message"`
		}{severityError, err.Error()})
	}
}

func (s *server) handle(request *jsonrpc2.Request) (result any, err error) {
	var params documentParams
	switch {
	case request.Method == "initialize":
		s.started = true
		return capabilities(), nil
	case !s.started:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "send initialize first"}
	case s.stopped:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "the server has shut down"}
	case request.Params != nil && json.Unmarshal(*request.Params, &params) != nil:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "the parameters do not fit " + request.Method}
	}
	sent := params.TextDocument
	path := pathOf(sent.URI)
	switch request.Method {
	case "shutdown":
		s.stopped = true
		return nil, nil
	case "textDocument/didOpen":
		s.open[path] = newDocument(sent.URI, sent.Version, sent.Text)
	case "textDocument/didChange":
		for _, change := range params.ContentChanges {
			s.open[path] = newDocument(sent.URI, sent.Version, change.Text)
		}
	case "textDocument/didClose":
		delete(s.open, path)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
	default:
		return s.answer(request.Method, s.open[path], params.Position)
	}
	s.unpublished = true
	s.forget()
	return nil, nil
}

// answer gives null for a document that is not open.
func (s *server) answer(method string, doc *document, at position) (any, error) {
	feature := map[string]func() (any, error){
		"textDocument/completion": func() (any, error) { return s.spotAt(doc, at).complete(), nil },
		"textDocument/hover":      func() (any, error) { return s.spotAt(doc, at).hover(), nil },
		"textDocument/definition": func() (any, error) { return s.spotAt(doc, at).definition() },
		"textDocument/formatting": func() (any, error) { return doc.format(), nil },
	}[method]
	switch {
	case feature == nil:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "there is no method " + method}
	case doc == nil:
		return nil, nil
	}
	return feature()
}
