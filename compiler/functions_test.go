package compiler_test

import (
	"testing"

	"github.com/conductor/conductor/compiler"
)

func TestFunctions(t *testing.T) {
	for expression, want := range map[string]string{
		`[abs(-2), ceil(1.2), floor(1.8), signum(-7), sum([1, 2.5])]`:                        `[2,2,1,-1,3.5]`,
		`[alltrue([]), alltrue([true, false]), anytrue([]), anytrue([false, true])]`:         `[true,false,false,true]`,
		`[base64encode("hi"), base64decode("aGk="), urlencode("a b/c")]`:                     `["aGk=","hi","a+b%2Fc"]`,
		`[basename("a/b.go"), dirname("a/b.go"), chomp("a\r\n\n"), indent(2, "a\nb")]`:       `["b.go","a","a","a\n  b"]`,
		`[startswith("ab", "a"), endswith("ab", "a"), strcontains("ab", "b")]`:               `[true,false,true]`,
		`[substr(sha256("abc"), 0, 8), title("a b"), trimprefix("v1", "v")]`:                 `["ba7816bf","A B","1"]`,
		`[index(["a", "b"], "b"), one(["x"]), one([]) == null, element(["a", "b"], 3)]`:      `[1,"x",true,"b"]`,
		`merge(jsondecode("{\"a\": [1, true]}"), zipmap(["b"], ["c"]))`:                      `{"a":[1,true],"b":"c"}`,
		`[formatlist("%s=%d", sort(["b", "a"]), 1), regexall("[0-9]+", "1 22"), range(2)]`:   `[["a=1","b=1"],["1","22"],[0,1]]`,
		`[can(regex("^v", "v1")), can(regex("^v", "1")), can(tonumber("x"))]`:                `[true,false,false]`,
		`[try(var.suites.large, "none"), try(var.suites.small, "none")]`:                     `["none","unit"]`,
		`[try(artifact.plan.steps[7], "none"), can(regex("^big", artifact.plan.title))]`:     `["none",true]`,
		`[merge({ a = 1 }, { b = artifact.plan.title }).b, reverse(artifact.plan.steps)[0]]`: `["big; one","c"]`,
	} {
		node, answers := afterPlanning(t, "run = \"cat\"\nstdin = jsonencode("+expression+")", answer)
		if got, err := node.Command.Stdin.Eval(answers); err != nil || got != want {
			t.Errorf("%s is %s with error %v, want %s", expression, got, err, want)
		}
	}
}

func TestTemplateIsPinnedAndFilledInDuringARun(t *testing.T) {
	compile := func(template string) *compiler.Plan {
		f := inPhase("", `step "say" {
			run   = "cat"
			stdin = templatefile("texts/say.tpl", { step = artifact.task, names = ["a", "b"] })
		}`)
		f["texts/say.tpl"], f["texts/end.txt"] = template, "!"
		return f.mustCompile(t)
	}
	plan := compile("%{ for name in names ~}\n${upper(name)}: ${step}\n%{ endfor ~}\n${file(\"end.txt\")}")
	_, answers := afterPlanning(t, `run = "true"`, answer)
	pinned, diags := plan.Sources.Reload()
	again, _ := compiler.Compile(pinned, diags, catalog)
	if got, err := node(t, again, "step.say").Command.Stdin.Eval(answers); err != nil || got != "A: "+task+"\nB: "+task+"\n!" {
		t.Errorf("the text is %q with error %v", got, err)
	}
	if node(t, compile("${step}"), "step.say").Fingerprint() == node(t, compile("${step}."), "step.say").Fingerprint() {
		t.Error("an edit to a template leaves the step's fingerprint as it was")
	}
}
