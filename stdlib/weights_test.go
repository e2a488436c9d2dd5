package stdlib_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler/words"
)

var update = flag.Bool("update", false, "rewrite the weights of std/sdlc from the corpus")

const (
	sdlcDir    = "policies/sdlc/"
	lexiconDir = "testdata/classifier/lexicon/"
	corpusGlob = "testdata/classifier/corpus/*.tsv"
)

// model says how the weights of one rule are fitted.
type model struct {
	rule string
	// lists name files of phrases that are alike, in the lexicon or else in the policy.
	lists string
	// label says whether the rule should match a task, and whether the task is an example at all.
	label                       func(task estimatedTask) (positive, counts bool)
	bias, positiveCost, penalty float64
	// least is the lightest weight that is worth its bytes, in tenths of log odds.
	least int
}

// The places of the tiers of std/sdlc.
const (
	trivialTier = iota
	minorTier
	standardTier
	majorTier
)

var models = []model{
	{
		rule: "sensitive", bias: -1.5, positiveCost: 2, penalty: 3, least: 4,
		lists: "strong pairs access payments deletion sensitive doubt guarded money loss " +
			"access_except payments_except deletion_except sensitive_except harmless visual surface cosmetic bug",
		label: func(t estimatedTask) (bool, bool) { return t.group == "sensitive", true },
	},
	{
		rule: "feature", lists: "feature open system bug small symptom", bias: -2, positiveCost: 2, penalty: 1, least: 6,
		label: func(t estimatedTask) (bool, bool) {
			return t.label == majorTier || t.label == standardTier && t.group != "sensitive", true
		},
	},
	{
		rule: "system", lists: "system system_except", bias: -3, positiveCost: 3, penalty: 1, least: 4,
		label: func(t estimatedTask) (bool, bool) { return t.label == majorTier, t.group != "sensitive" },
	},
	{
		rule: "slight", lists: "cosmetic visual", bias: -1, positiveCost: 1, penalty: 1, least: 6,
		label: func(t estimatedTask) (bool, bool) { return t.label == trivialTier, t.label <= minorTier },
	},
}

func (m model) file() string { return "weights/" + m.rule + ".txt" }

// vocabulary is the phrases that a model may weigh.
type vocabulary struct {
	phrases []string
	lists   [][]int
	places  map[string]int
}

// add returns the place of a phrase. Plain phrases with the same stems have one place.
func (v *vocabulary) add(phrase string) int {
	key := phraseKey(phrase)
	if _, known := v.places[key]; !known {
		v.places[key] = len(v.phrases)
		v.phrases, v.lists = append(v.phrases, phrase), append(v.lists, nil)
	}
	return v.places[key]
}

func phraseKey(phrase string) string {
	if strings.ContainsAny(phrase, "=|.") {
		return phrase
	}
	parts := strings.Fields(phrase)
	for at, part := range parts {
		parts[at] = words.Stem(part)
	}
	return strings.Join(parts, " ")
}

// addCommon adds the words, pairs of words and opening words that several tasks share.
func (v *vocabulary) addCommon(tasks []estimatedTask, filler []string) {
	const leastForWord, leastForPair = 2, 3
	holders := map[string][]int{}
	note := func(phrase string, task, least int) {
		key := phraseKey(phrase)
		if held := holders[key]; len(held) < least && !slices.Contains(held, task) {
			if holders[key] = append(held, task); len(held)+1 == least {
				v.add(phrase)
			}
		}
	}
	for at, task := range tasks {
		text, previous := strings.ToLower(task.text), "^"
		for start, end := range words.Split(text) {
			word := text[start:end]
			if slices.Contains(filler, word) || word[0] <= '9' {
				previous = ""
				continue
			}
			if note(word, at, leastForWord); previous != "" {
				note(previous+word, at, leastForPair)
			}
			previous = word + " "
		}
	}
}

func phraseList(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(lexiconDir + name + ".txt")
	if os.IsNotExist(err) {
		data, err = os.ReadFile(sdlcDir + "phrases/" + name + ".txt")
	}
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(words.Phrases(string(data)))
}

// fit returns the text of the model's file.
func (m model) fit(t *testing.T, tasks []estimatedTask) string {
	t.Helper()
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(task estimatedTask) bool { _, counts := m.label(task); return !counts })
	v, lists := vocabulary{places: map[string]int{}}, strings.Fields(m.lists)
	for list, name := range lists {
		for _, phrase := range phraseList(t, name) {
			if at := v.add(phrase); !slices.Contains(v.lists[at], list) {
				v.lists[at] = append(v.lists[at], list)
			}
		}
	}
	v.addCommon(tasks, phraseList(t, "filler"))
	return m.render(v.phrases, regression{v.lists, len(lists), m.bias, m.positiveCost, m.penalty}.fit(m.examples(tasks, v.phrases)))
}

// examples reads the tasks as the paragraphs of one text, so that each phrase is sought once.
func (m model) examples(tasks []estimatedTask, phrases []string) []example {
	examples := make([]example, len(tasks))
	var all strings.Builder
	var taskOfWord []int
	for at, task := range tasks {
		examples[at].positive, _ = m.label(task)
		all.WriteString(task.text + "\n\n")
		taskOfWord = append(taskOfWord, slices.Repeat([]int{at}, words.Read(task.text).Len())...)
	}
	text := words.Read(all.String())
	for place, phrase := range phrases {
		for match := range text.Find(phrase) {
			if e := &examples[taskOfWord[match.First]]; !slices.Contains(e.phrases, place) {
				e.phrases = append(e.phrases, place)
			}
		}
	}
	return examples
}

func (m model) render(phrases []string, weights []float64) string {
	const width = 150
	byWeight := map[int][]string{}
	for at, phrase := range phrases {
		if weight := int(math.Round(10 * weights[at])); max(weight, -weight) >= m.least {
			byWeight[weight] = append(byWeight[weight], phrase)
		}
	}
	var out strings.Builder
	out.WriteString("# Fitted to model-written, model-labelled tasks by `go test ./stdlib -run Weights -update`.\n")
	for _, weight := range slices.Backward(slices.Sorted(maps.Keys(byWeight))) {
		line := ""
		for _, phrase := range slices.Sorted(slices.Values(byWeight[weight])) {
			if line != "" && len(line)+len(phrase) > width {
				fmt.Fprintf(&out, "%d:%s\n", weight, line[1:])
				line = ""
			}
			line += ", " + phrase
		}
		fmt.Fprintf(&out, "%d:%s\n", weight, line[1:])
	}
	return out.String()
}

// corpus returns the labelled tasks of each file, and the files' names.
func corpus(t *testing.T) (batches [][]estimatedTask, files []string) {
	t.Helper()
	files, err := filepath.Glob(corpusGlob)
	if err != nil || len(files) == 0 {
		t.Fatalf("no corpus at %s: %v", corpusGlob, err)
	}
	plan := sdlcPlan(t)
	for _, file := range files {
		batches = append(batches, readTasks(t, plan, file))
	}
	return batches, files
}

func TestWeightsAreThoseThatTheCorpusGives(t *testing.T) {
	batches, _ := corpus(t)
	for _, m := range models {
		fitted, path := m.fit(t, slices.Concat(batches...)), sdlcDir+m.file()
		if *update {
			if err := os.WriteFile(path, []byte(fitted), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if saved, err := os.ReadFile(path); err != nil || string(saved) != fitted {
			t.Errorf("%s is out of date (%v): run this test with -update", path, err)
		}
	}
}
