package acp_test

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/acp"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// agent runs $0 at each prompt, and opens a session with the further fields in $1.
const agent = `
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
answer() { say '{\"summary\":\"done\"}'; }
stop() { reply '"result":{"stopReason":"'"$1"'"'"$2"'}'; }
request() { printf '{"jsonrpc":"2.0","id":"r","method":"%s","params":%s}\n' "$1" "$2"; read -r got; echo "$got" >>replies; }
permit() {
  request session/request_permission '{"sessionId":"s","toolCall":'"$1"',"options":[{"optionId":"always","name":"","kind":"allow_always"},'\
'{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]}'
}
echo 'A banner.'
while read -r line; do
  id=${line#*'"id":'} id=${id%%,*}
  case $line in
  *'"initialize"'*) reply '"result":{"protocolVersion":1}' ;;
  *'"session/new"'*) reply '"result":{"sessionId":"s"'"$1"'}' ;;
  *'"session/set_'*'"none"'*) reply '"error":{"code":-32602,"message":"No such model"}' ;;
  *'"session/set_'*) echo "$line" >chosen; reply '"result":{"configOptions":[]}' ;;
  *'"session/prompt"'*) eval "$0" ;;
  esac
done`

func standIn(t *testing.T, atPrompt, session string) *executortest.Rig {
	t.Helper()
	return executortest.NewRig(t, acp.Kind(), nil, modeltest.Env(t), "sh", "-c", agent, atPrompt, session)
}

func wantDone(r *executortest.Rig) runtime.Reply {
	r.Helper()
	reply, err := r.Call()
	if err != nil || string(reply.Answer) != executortest.DoneJSON {
		r.Fatalf("answer %s, error %v, log:\n%.2000s", reply.Answer, err, r.Request.Log)
	}
	return reply
}

func TestFailuresAreClassifiedAndKeepTheirCost(t *testing.T) {
	const spend = `update '{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":0.25,"currency":"USD"}}'; answer; `
	fail := func(code int, message string) string {
		return fmt.Sprintf(`reply '"error":{"code":%d,"message":"Failed","data":{"details":%q}}'`, code, message)
	}
	for _, test := range []struct {
		script, want string
		then         executortest.Handling
	}{
		{fail(-32000, "Authentication required"), "log in", executortest.Ask},
		{fail(401, "Bad key"), "log in", executortest.Ask},
		{fail(-32603, "Your credit balance is too low"), "add credit", executortest.Ask},
		{fail(-32603, "Usage limit reached"), "Usage limit", executortest.Pause},
		{fail(503, "Busy"), "Busy", executortest.BackOff},
		{fail(-32603, "Prompt is too long"), "ran out of context", ""},
		{fail(-32603, "Oops"), "Oops", ""},
		{"stop max_tokens", "ran out of context", ""},
		{"stop refusal", "refusal", ""},
		{"stop cancelled", "cancelled", ""},
		{"echo Crashed >&2; exit 3", "Crashed", ""},
		{"exit", "without a result", ""},
		{`permit '{"toolCallId":"a","kind":"execute","rawInput":{"command":["bash","-lc","git push"]}}'; stop end_turn`, "`git push`", executortest.Ask},
		{`update '{"sessionUpdate":"tool_call","toolCallId":"a","kind":"execute","title":"gh pr merge"}'; read -r _; stop cancelled`, "`gh pr merge`", executortest.Ask},
	} {
		reply, _ := standIn(t, spend+test.script, "").WantFailure(cmp.Or(test.then, executortest.Retry), test.want)
		if reply.CostUSD == nil || *reply.CostUSD != 0.25 {
			t.Errorf("after %s the reply is %+v", test.script, reply)
		}
	}
}

func TestRequestsAreAnsweredOnceAndWithinBounds(t *testing.T) {
	r := standIn(t, `
		permit '{"toolCallId":"a","kind":"edit","locations":[{"path":"'"$PWD"'/a"}]}'
		update '{"sessionUpdate":"tool_call","toolCallId":"b","title":"Remove","kind":"delete","locations":[{"path":"../b"}]}'
		permit '{"toolCallId":"b"}'
		permit '{"toolCallId":"c","kind":"switch_mode"}'
		request fs/write_text_file '{"sessionId":"s","path":"'"$PWD"'/d","content":""}'
		answer; stop end_turn`, "")
	wantDone(r)
	replies := strings.Split(executortest.ReadFile(t, r.Worktree, "replies"), "\n")
	for i, want := range []string{`"yes"`, `"no"`, `"no"`, "-32601"} {
		executortest.WantText(t, replies[i], want)
	}
}

func TestAnAgentThatFloodsAnswersAndStaysIsEnded(t *testing.T) {
	executortest.GiveNoGrace(t)
	r := standIn(t, `echo $$ >pid; yes "$(say 'Working.\n')" | head -n 5000; answer; stop end_turn; exec sleep 600`, "")
	wantDone(r)
	executortest.WantEnded(t, r.Worktree, "pid")
}

func TestTheModelIsChosenAndItsTokensCounted(t *testing.T) {
	const choice = `,"configOptions":[{"id":"m","name":"","category":"model","type":"select","currentValue":"usual",` +
		`"options":[{"value":"usual","name":""},{"value":"opus","name":""}]}]`
	for asked, want := range map[string]string{"": "usual", "sonnet": "usual", "opus": "opus", "other": "other"} {
		r := standIn(t, `answer; stop end_turn ',"usage":{"inputTokens":10,"cachedReadTokens":7,"outputTokens":2,"totalTokens":12}'; exit`, choice)
		r.Request.Model = asked
		if usage := wantDone(r).Usage; !reflect.DeepEqual(usage, []runtime.Usage{{Model: want, Input: 3, CachedInput: 7, Output: 2}}) {
			t.Errorf("asked for %q, the usage is %+v", asked, usage)
		}
		if want != "usual" {
			executortest.WantText(t, executortest.ReadFile(t, r.Worktree, "chosen"), `"configId":"m"`, `"value":"`+want+`"`)
		}
	}
	for session, want := range map[string]string{choice: "No such model", "": "no choice of model"} {
		r := standIn(t, "", session)
		r.Settings["model"] = "none"
		r.WantBilling(false, want)
	}
}

func TestACommandThatIsNoAgentIsRefused(t *testing.T) {
	r := standIn(t, "", "")
	for want, command := range map[string][]string{
		"speaks ACP":  {"echo", "Hello"},
		"not on PATH": {"no-such-agent"},
		"version 2":   {"sh", "-c", strings.Replace(agent, `"protocolVersion":1`, `"protocolVersion":2`, 1)},
	} {
		r.Settings["command"] = command
		r.WantBilling(false, want)
	}
}
