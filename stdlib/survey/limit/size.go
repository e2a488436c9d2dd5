package limit

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

func maxOf(settings cty.Value) (int64, error) {
	text := settings.GetAttr("max").AsString()
	digits := strings.TrimRight(text, " BKMGikb")
	unit := map[string]float64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}[strings.ToLower(strings.TrimSpace(text[len(digits):]))]
	number, err := strconv.ParseFloat(digits, 64)
	if bytes := number * unit; err == nil && bytes >= 1 && bytes < 1<<62 {
		return int64(bytes), nil
	}
	return 0, fmt.Errorf("max must be a size such as \"500KB\" or \"2MiB\", and not %q", text)
}

func fileSize(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
	failure := func(file, format string, args ...any) (runtime.CheckReport, error) {
		return runtime.CheckReport{Findings: []runtime.Finding{{Severity: runtime.High, Type: "file_size", Path: file, Message: fmt.Sprintf(format, args...)}}}, nil
	}
	limit, limitErr := maxOf(request.Settings)
	files, globErr := glob.New(listOf(request.Settings, "files"))
	if err := errors.Join(limitErr, globErr); err != nil {
		return runtime.CheckReport{}, err
	} else if files == nil {
		return runtime.CheckReport{}, errors.New("files names nothing to measure")
	}
	p, err := survey.OnBench(ctx, request, request.Head)
	if err != nil {
		return runtime.CheckReport{}, err
	}
	defer p.Close()
	if build := listOf(request.Settings, "build"); build != nil {
		if output, err := p.Output(ctx, build); survey.SaidNo(err) {
			return failure("", "`%s` failed, so nothing could be measured.\n%s", survey.Display(build), survey.LastLines(output))
		} else if err != nil {
			return runtime.CheckReport{}, fmt.Errorf("`%s`: %w", survey.Display(build), err)
		}
	}
	compressed, patterns := request.Settings.GetAttr("gzip").RawEquals(cty.True), strings.Join(files.Patterns(), ", ")
	total, largest, err := measure(p.FS, files, compressed)
	switch how := map[bool]string{true: " gzipped"}[compressed]; {
	case err != nil:
		return runtime.CheckReport{}, err
	case largest == "":
		return failure("", "No file matches %s, so nothing could be measured.", patterns)
	case total > limit:
		return failure(largest, "%s comes to %d bytes%s, which is %d over the limit of %s.", patterns, total, how, total-limit, request.Settings.GetAttr("max").AsString())
	}
	return runtime.CheckReport{}, nil
}

// measure goes into node_modules only where the patterns start in it.
func measure(fsys fs.FS, files *glob.Set, compressed bool) (total int64, largest string, err error) {
	most, start := int64(-1), path.Dir(files.Prefix()+"_")
	err = fs.WalkDir(fsys, start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == start && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && name != start && entry.Name() == "node_modules":
			return fs.SkipDir
		case entry.IsDir() || !files.Match(name):
			return nil
		}
		size, err := sizeOf(fsys, name, compressed)
		if total += size; size > most {
			most, largest = size, name
		}
		return err
	})
	return total, largest, err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func sizeOf(fsys fs.FS, name string, compressed bool) (int64, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() {
		return 0, err
	} else if !compressed {
		return info.Size(), nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return 0, err
	}
	var size counter
	packer := gzip.NewWriter(&size)
	_, err = io.Copy(packer, file)
	err = errors.Join(err, packer.Close(), file.Close())
	return int64(size), err
}
