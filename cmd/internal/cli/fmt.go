package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/report"
)

const stdinName = "(stdin)"

// formatter is one `conductor fmt`.
type formatter struct {
	*app
	check, diff bool
	result      view.Formatting
	invalid     project.InvalidError
}

func (a *app) fmtCommand() *cobra.Command {
	f := &formatter{app: a}
	command := &cobra.Command{
		Use:   "fmt [FILE | FOLDER | -]...",
		Short: "Lay out policy files in the standard way",
		Long: "Lays out the policy's own files, or the named files and the .hcl files of the named folders,\n" +
			"and lists those that it changed. With - it reads stdin and writes stdout.",
		Example: "  conductor fmt --check --diff",
		RunE:    func(_ *cobra.Command, args []string) error { return f.run(args) },
	}
	command.Flags().BoolVar(&f.check, "check", false, "write nothing, and exit 2 if a file would change")
	command.Flags().BoolVar(&f.diff, "diff", false, "write nothing, and show what would change")
	command.Flags().StringVar(&a.policy, "policy", "", "lay out the files of this `POLICY`: a file or a folder")
	return command
}

func (f *formatter) run(args []string) error {
	names, err := f.files(args)
	if err != nil {
		return err
	}
	f.result = view.Formatting{FormatVersion: report.FormatVersion, Files: []view.FormattedFile{}}
	f.invalid.Sources = &lang.Sources{Files: map[string]string{}}
	for _, name := range names {
		err = errors.Join(err, f.format(name))
	}
	if !f.json {
		f.out.Formatting(f.result)
	}
	switch {
	case err != nil && f.invalid.Diagnostics != nil && !f.json:
		f.log.Diagnostics(view.Validate(&f.invalid))
		return err
	case err != nil:
		return err
	case f.invalid.Diagnostics != nil:
		return &f.invalid
	case f.check && len(f.result.Files) > 0:
		f.exitCode = exitCheckFailed
	}
	return show(f.app, f.result, func() {})
}

// files names what to format, in a form that opens from the current folder.
func (f *formatter) files(args []string) (names []string, err error) {
	switch {
	case len(args) > 0 && f.policy != "":
		return nil, errors.New("name either files or a --policy, and not both")
	case slices.Equal(args, []string{"-"}) && f.json && !f.check && !f.diff:
		return nil, errors.New("the formatted text goes to stdout, so - goes with --json only under --check or --diff")
	case slices.Equal(args, []string{"-"}):
		return []string{stdinName}, nil
	}
	for _, arg := range args {
		found, err := project.FilesAt(arg)
		if err != nil {
			return nil, err
		}
		names = append(names, found...)
	}
	if len(args) > 0 {
		return names, nil
	}
	dir, err := here()
	if err != nil {
		return nil, err
	}
	location, err := project.Find(dir, f.policy)
	if err != nil {
		return nil, err
	}
	for _, file := range location.OwnFiles() {
		if relative, err := filepath.Rel(dir, file); err == nil {
			file = relative
		}
		names = append(names, file)
	}
	if len(names) == 0 && !f.json {
		f.log.Textf("There are no policy files to format.")
	}
	return names, nil
}

func (f *formatter) format(name string) error {
	saved, err := f.read(name)
	if err != nil {
		return err
	}
	text, err := lang.DecodeText(saved)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	formatted, diags := lang.Format(name, text)
	if diags.HasErrors() {
		f.invalid.Sources.Files[name], f.invalid.Diagnostics = text, append(f.invalid.Diagnostics, diags...)
		return nil
	}
	if formatted != text {
		if saved, err = lang.EncodeLike(saved, formatted); err != nil {
			return err
		} else if len(saved) > lang.MaxFileSize {
			return fmt.Errorf("once aligned, %s is over the limit of %d MiB for one file; split it", name, lang.MaxFileSize>>20)
		}
	}
	changed := view.FormattedFile{Name: name}
	switch {
	case name == stdinName && !f.check && !f.diff:
		_, err = os.Stdout.Write(saved)
		return err
	case formatted == text:
		return nil
	case f.diff:
		slashed := filepath.ToSlash(name)
		_, patch, _ := bytes.Cut(diff.Diff("a/"+slashed, []byte(text), "b/"+slashed, []byte(formatted)), []byte("\n"))
		changed.Diff = string(patch)
	case !f.check:
		if err := replaceFile(name, saved); err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
	}
	f.result.Files = append(f.result.Files, changed)
	return nil
}

func (f *formatter) read(name string) ([]byte, error) {
	source := io.Reader(f.in)
	if name != stdinName {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file; use - for a stream", name)
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // it was only read
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, lang.MaxFileSize+1))
	if len(data) > lang.MaxFileSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for one file; split it", name, lang.MaxFileSize>>20)
	}
	return data, err
}

// replaceFile renames a new file over the one that a name leads to, with the same mode.
func replaceFile(name string, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	return maybe.WriteFile(target, data, info.Mode().Perm())
}
