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
		for _, stub := range stubs.Find(file, asText(data)) {
			found = append(found, placeholder{stub, file})
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	if files, err = sources("MTD"); err != nil {
		return nil, err
	}
	inFile, anywhere := map[[2]string]int{}, map[string]int{}
	for _, file := range files {
		text, err := textAt(ctx, request.Bench, since, file)
		if err != nil {
			return nil, err
		}
		for _, stub := range stubs.Find(file, text) {
			inFile[[2]string{file, stub.Key}]++
			anywhere[stub.Key]++
		}
	}
	found = slices.DeleteFunc(found, func(p placeholder) bool {
		stayed := inFile[[2]string{p.path, p.Key}] > 0
		if stayed {
			inFile[[2]string{p.path, p.Key}]--
			anywhere[p.Key]--
		}
		return stayed
	})
	return slices.DeleteFunc(found, func(p placeholder) bool {
		anywhere[p.Key]--
		return anywhere[p.Key] >= 0
	}), nil
}
