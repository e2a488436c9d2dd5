package project

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project/modules"
	"github.com/conductor/conductor/lang"
)

func (r resolver) snapshot(remote lang.Remote) (*modules.Snapshot, error) {
	if r.modules == nil {
		return (&modules.Cache{Offline: true}).Open(context.Background(), remote)
	}
	return r.modules.Open(context.Background(), remote)
}

func (r resolver) remoteModule(remote lang.Remote) (files []string, err error) {
	snapshot, err := r.snapshot(remote)
	if err != nil {
		return nil, err
	}
	names, isFolder := snapshot.Folder(remote.Path)
	if !isFolder {
		_, err := snapshot.ReadFile(remote.Path)
		return []string{remote.Name()}, err
	}
	for _, name := range names {
		if file := remote; isPolicyFile(name) && !strings.HasPrefix(name, ".") {
			file.Path = path.Join(remote.Path, name)
			files = append(files, file.Name())
		}
	}
	if len(files) == 0 {
		err = fmt.Errorf("the folder %q of that commit has no .hcl files. Name another, as in URL//FOLDER?ref=COMMIT", "/"+remote.Path)
	}
	return files, err
}

func (r resolver) remoteFile(remote lang.Remote) ([]byte, error) {
	snapshot, err := r.snapshot(remote)
	if err != nil {
		return nil, err
	}
	return snapshot.ReadFile(remote.Path)
}
