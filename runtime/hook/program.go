package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime/process"
)

var shellWord = lazy.Regexp(`'[^']*'|"[^"]*"|[^\s'";|&<>()=]+`)

// NamedFiles lists the files that a command, run in dir, names as its program, its
// arguments or the words of its shell string.
func NamedFiles(argv []string, dir string) (files []string) {
	for _, argument := range argv {
		for _, word := range append(shellWord().FindAllString(argument, -1), argument) {
			path := from(dir, strings.Trim(word, `'"`))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, path)
			}
		}
	}
	return files
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// FindProgram says what keeps a command from starting in dir, and runs none of it.
// Of a shell string it looks at the first word, unless the shell has to work that out.
func FindProgram(ctx context.Context, argv []string, dir string) error {
	name := argv[0]
	if len(argv) == 3 && name == "sh" && argv[1] == "-c" {
		name, _, _ = strings.Cut(strings.Join(strings.Fields(argv[2]), " "), " ")
		shell := process.Site{Dir: dir, Env: process.Environ(), Owner: "look-up"}
		if name == "" || strings.ContainsAny(name, "$`'\"\\=(){};|&<>~*?[#") ||
			!strings.Contains(name, "/") && shell.Run(ctx, process.Command{Argv: []string{"sh", "-c", `command -v "$0"`, name}}) == nil {
			return nil
		}
	}
	if strings.Contains(name, "/") {
		name = from(dir, name)
	}
	_, err := exec.LookPath(name)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on PATH; install it", name)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; a relative path starts at the policy's folder", name)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; chmod +x makes it so", name)
	}
	return err
}
