package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/stubs"
)

type placeholder struct {
	stubs.Stub
	path string
}

func (p placeholder) finding() runtime.Finding {
	f := findingAt(runtime.Low, p.path, p.Line, "This notes work that is left to do: %s", p.Text)
	if p.Certain {
		f = findingAt(runtime.High, p.path, p.Line, "This is a placeholder: %s\nWrite the real thing. If it is meant to be abstract or unsupported, make the code say that.", p.Text)
	}
	f.Type = "placeholder"
	return f
}

func noPlaceholders(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
	found, err := addedPlaceholders(ctx, request, request.Base)
	var certain, doubtful []runtime.Finding
	for _, p := range found {
		if p.Certain {
			certain = append(certain, p.finding())
		} else {
			doubtful = append(doubtful, p.finding())
		}
	}
	return runtime.CheckReport{Findings: append(firstFew(certain, "placeholders"), firstFew(doubtful, "such notes")...)}, err
}

// addedPlaceholders returns those that the head has and a commit did not. It compares
// what it finds on each side, so one that was only moved or indented is not new.
func addedPlaceholders(ctx context.Context, request runtime.CheckRequest, since string) (found []placeholder, err error) {
	testFiles, err := testFilesOf(request.Settings.GetAttr("test_files"))
	if err != nil {
		return nil, err
	}
	except, err := glob.New(listOf(request.Settings.GetAttr("except")))
	if err != nil {
		return nil, fmt.Errorf("except: %w", err)
	}
	sources := func(ways string) ([]string, error) {
		files, err := changedPaths(ctx, request.Bench, since, request.Head, ways)
		return slices.DeleteFunc(files, func(file string) bool { return !stubs.Reads(file) || testFiles.Match(file) || except.Match(file) }), err
	}
	files, err := sources("AMT")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, _ := readFile(request.Bench, file) // a link to nowhere, or a file too big to be written by hand
		text := asText(data)
		if stubs.IsGenerated(file, text) { // a change cannot excuse itself
			if before, err := textAt(ctx, request.Bench, since, file); err != nil {
				return nil, err
			} else if stubs.IsGenerated(file, before) {
				continue
			}
		}
		for _, stub := range stubs.Find(file, text) {
			found = append(found, placeholder{stub, file})
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	if files, err = sources("MTD"); err != nil {
		return nil, err
	}
	var former []placeholder
	for _, file := range files {
		text, err := textAt(ctx, request.Bench, since, file)
		if err != nil {
			return nil, err
		}
		for _, stub := range stubs.Find(file, text) {
			former = append(former, placeholder{stub, file})
		}
	}
	for _, place := range []func(placeholder) string{
		func(p placeholder) string { return p.path + "\n" + p.Function },
		func(p placeholder) string { return p.Function },
		func(p placeholder) string { return p.path },
	} {
		found, former = unmatched(found, former, place), unmatched(former, found, place)
	}
	return withoutAbstractMethods(ctx, request, found), nil
}

// unmatched returns those of a list that have no like in the same place among the others.
func unmatched(list, others []placeholder, place func(placeholder) string) []placeholder {
	type likeness struct {
		place, text string
		certain     bool
	}
	spare := map[likeness]int{}
	for _, p := range others {
		spare[likeness{place(p), p.Text, p.Certain}]++
	}
	return slices.DeleteFunc(slices.Clone(list), func(p placeholder) bool {
		like := likeness{place(p), p.Text, p.Certain}
		spare[like]--
		return spare[like] >= 0
	})
}

// withoutAbstractMethods drops the methods of classes that some other class extends.
func withoutAbstractMethods(ctx context.Context, request runtime.CheckRequest, found []placeholder) []placeholder {
	extended := map[string]bool{"": false}
	return slices.DeleteFunc(found, func(p placeholder) bool {
		if _, known := extended[p.Class]; !known {
			subclass := `(class [[:alnum:]_]+ ?[(<]([^:]*[ ,.:])?|extends ([[:alnum:]_]+\.)*)` + p.Class + `([^[:alnum:]_]|$)`
			_, err := request.Bench.Git(ctx, "grep", "--quiet", "-I", "-E", "-e", subclass, request.Head, "--")
			extended[p.Class] = err == nil // git fails if nothing matches
		}
		return extended[p.Class]
	})
}
