package harden

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

const (
	// databaseVariable is osv-scanner's own, for users who keep its databases themselves.
	databaseVariable = "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"
	mirrorVariable   = "CONDUCTOR_OSV_URL"
	osvExports       = "https://osv-vulnerabilities.storage.googleapis.com"
	updateCommand    = "conductor harden --update-database"

	// An older database is still used, but what it lacks counts as not checked.
	staleDays  = 30
	staleAfter = staleDays * 24 * time.Hour
)

func databaseFile(ecosystem string) (folder, file string, err error) {
	if folder = os.Getenv(databaseVariable); folder != "" {
		folder, err = filepath.Abs(folder)
	} else {
		folder, err = survey.ToolFolder()
		folder = filepath.Join(folder, "databases")
	}
	return folder, filepath.Join(folder, "osv-scanner", ecosystem, "all.zip"), err
}

// openDatabase makes sure that there is one: against an empty archive, everything would pass.
func openDatabase(ecosystem string) (folder string, age time.Duration, err error) {
	folder, file, err := databaseFile(ecosystem)
	if err != nil {
		return "", 0, err
	}
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", 0, gap{"there is no vulnerability database for " + ecosystem, updateCommand}
	} else if err = cmp.Or(err, checkArchive(file)); err != nil {
		return "", 0, gap{fmt.Sprintf("the vulnerability database for %s cannot be used: %v", ecosystem, err), updateCommand}
	}
	return folder, time.Since(info.ModTime()), nil
}

func checkArchive(file string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	if len(archive.File) == 0 {
		err = errors.New("it holds no advisories")
	}
	return errors.Join(err, archive.Close())
}

// databaseNeeds offers no install: a database has no version to pin.
func (s Scope) databaseNeeds(p *survey.Project) (needs []runtime.Need) {
	locks := s.lockFiles(p)
	for _, ecosystem := range ecosystems {
		if len(locks[ecosystem]) == 0 {
			continue
		}
		need := runtime.Need{Name: "osv-database-" + ecosystem, Remedy: updateCommand}
		if _, file, err := databaseFile(ecosystem); err == nil {
			if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) <= staleAfter {
				need.Path, need.Remedy = file, ""
			}
		}
		needs = append(needs, need)
	}
	return needs
}

// UpdateDatabases downloads all of OSV's advisories for each ecosystem that the project
// uses, so the server learns nothing else of it. A failure leaves the earlier copy.
func UpdateDatabases(ctx context.Context, p *survey.Project, starting func(ecosystem string)) error {
	locks := Scope(nil).lockFiles(p)
	for _, ecosystem := range ecosystems {
		if len(locks[ecosystem]) == 0 {
			continue
		}
		url := strings.TrimSuffix(cmp.Or(os.Getenv(mirrorVariable), osvExports), "/") + "/" + ecosystem + "/all.zip"
		starting(ecosystem)
		if err := download(ctx, url, ecosystem); err != nil {
			return fmt.Errorf("update the vulnerability database for %s: %w", ecosystem, err)
		}
	}
	return nil
}

func download(ctx context.Context, url, ecosystem string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	_, file, err := databaseFile(ecosystem)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }() // it is gone if all went well
	_, err = io.Copy(partial, response.Body)
	if err := cmp.Or(err, partial.Close(), checkArchive(partial.Name())); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file)
}
