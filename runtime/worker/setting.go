package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/machine"
)

// newSetting gathers what is the same for every agent in the repository.
func (w *Worker) newSetting(ctx context.Context) (brief.Setting, error) {
	instructions, err := brief.ReadInstructions(ctx, w.Repo, w.Base.Commit)
	shaped, _ := contract.Parse(w.Task)
	setting := brief.Setting{Task: w.Task, Criteria: shaped.Criteria, Intent: w.Plan.Intent, Instructions: instructions, Recalled: w.Recalled}
	setting.UserNotes = w.Plan.Sources.Files[lang.GlobalNotesFile]
	for _, repo := range w.Plan.Repos {
		if repo.Name == "" {
			continue
		}
		where := "the current folder"
		if w.Place.DirOf(repo.Name) != w.Repo.Dir {
			// The user's checkout may be on any branch, and hold work that is no part of the run.
			dir, err := w.BaseCopy(ctx, repo.Name)
			if err != nil {
				return setting, err
			}
			where = "in " + dir
		}
		setting.Repos = append(setting.Repos, strings.TrimSpace(fmt.Sprintf("%q, %s. %s", repo.Name, where, repo.Description)))
	}
	return setting, err
}

func (w *Worker) settingOf(job machine.Job) (brief.Setting, error) {
	setting, err := w.setting()
	setting.Repo, setting.Base, setting.Test, setting.CommitStyle = job.Repo.Name, job.Base.Commit, job.Repo.Test.String(), job.Repo.CommitStyle
	if job.Repo.Container != nil {
		setting.Container = job.Repo.Container.Image
	}
	setting.Start = job.Repo.Start.String()
	if job.Item != nil && err == nil {
		var item []byte
		item, err = json.Marshal(ctyjson.SimpleJSONValue{Value: job.Item.Value})
		setting.Item = string(item)
	}
	return setting, needsPerson(err)
}
