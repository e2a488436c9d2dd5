import { needsSection } from "./decision.js";
import { h } from "./dom.js";
import { changesView, findingsView, requirementsView } from "./evidence.js";
import { count, dateAndTime, dollars, duration, secondsSince } from "./format.js";
import { boxesIn, runGraph } from "./graph.js";
import { nodePanel } from "./node.js";
import { choices, commandList, meter, notice, outsideLink, pill, statusTones, tile } from "./parts.js";
import { hrefWith, nodeHref, param } from "./route.js";
import { activeSeconds, timeline } from "./timeline.js";

/** A job that has printed nothing for this many seconds is pointed out. */
const longSilence = 120;

/** @param {ViewRunPage} run */
export function runView(run) {
  return [
    runHeading(run),
    runTiles(run),
    run.stopped_by && notice("bad", `It stopped on an error: ${run.stopped_by}`),
    run.paused_until && notice("warn", `A provider has paused it until ${dateAndTime(run.paused_until)}.`),
    needsSection(run),
    run.working && workingSection(run.working),
    run.next && !run.needs && h("section.card.padded.next", { "aria-label": "Next" }, commandList(run.next)),
    runTabs(run),
    param("node") && nodePanel(param("node")),
  ];
}

/** @param {ViewRunPage} run */
function runHeading(run) {
  const opened = run.branches?.flatMap((branch) => branch.pull_request ?? []) ?? [];
  const facts = [
    run.remark,
    `Tier ${run.tier}`,
    dateAndTime(run.started),
    h("code", {}, run.id),
    run.issue && outsideLink(run.issue.url, run.issue.key),
    ...opened.slice(0, 5).map(({ url, number }) => outsideLink(url, `Pull request ${number}`)),
    run.scripted && h("span", { title: "Worktrees, commits, checks and gates were real." }, "Answers scripted, not a model's"),
  ];
  return h(
    "header.heading",
    {},
    h("h1", { tabindex: -1 }, run.title || "A run with no task"),
    h(
      "p.meta",
      {},
      h("span", { role: "status" }, pill(statusTones[run.status], run.status)),
      facts.map((fact) => fact && h("span", {}, fact)),
    ),
  );
}

/** @param {ViewRunPage} run */
function runTiles(run) {
  const { spend, budget } = run;
  /** @type {(used: number, cap: number) => Element} */
  const against = (used, cap) => meter(used, cap, used >= cap ? "bad" : used >= 0.8 * cap ? "warn" : "busy");
  const boxes = boxesIn(run.lanes ?? []);
  const shares = ["good", "warn", "bad", "busy", "idle"].map((tone) =>
    h("span", { "data-tone": tone, style: `flex: ${boxes.filter((box) => box.tone === tone).length}` }),
  );
  const done = boxes.filter((box) => box.status === "done").length;
  const active = activeSeconds(run);
  const unpriced = spend.unpriced_calls ? `, and ${count(spend.unpriced_calls, "call")} of unknown cost` : "";
  return h(
    "div.tiles",
    {},
    tile("Progress", String(done), `of ${count(boxes.length, "node")}`, h("div.meter.shares", {}, shares)),
    tile("Cost", dollars(spend.usd), `of ${dollars(budget.usd)}${unpriced}`, against(spend.usd, budget.usd)),
    tile("Model calls", String(spend.calls), `of ${budget.calls}`, against(spend.calls, budget.calls)),
    tile("Time at work", duration(active), `of ${duration(budget.seconds)}`, against(active, budget.seconds)),
  );
}

/** @param {ViewWorking[]} working */
function workingSection(working) {
  const rows = working.map(({ node, who, since, action, heard }) => {
    const silence = secondsSince(heard);
    return h(
      "li",
      { "data-key": `${node} ${who}` },
      h("a", { href: nodeHref(node, "transcript") }, node),
      h("span.faint", {}, who),
      h("code.action", { title: action }, action),
      silence >= longSilence && pill("warn", `silent for ${duration(silence)}`),
      h("span.took", {}, duration(Math.floor(secondsSince(since)))),
    );
  });
  return h("section.card.working", { "aria-label": "Running" }, h("h2", {}, "Running"), h("ul", {}, rows));
}

/** @param {ViewRunPage} run */
function runTabs(run) {
  const graph = { label: "Graph", count: 0, draw: () => runGraph(run.lanes ?? []) };
  const proved = (run.requirements?.length ?? 0) + (run.criteria?.length ?? 0);
  const tabs = [
    graph,
    { label: "Timeline", draw: () => timeline(run) },
    { label: "Changes", draw: () => changesView(run) },
    { label: "Findings", count: run.findings?.length, draw: () => findingsView(run) },
    { label: "Requirements", count: proved, draw: () => requirementsView(run) },
    { label: "Task", draw: () => h("p.card.padded.prose", {}, run.task) },
  ];
  const shown = tabs.find(({ label }) => label.toLowerCase() === param("tab")) ?? graph;
  const links = tabs.map((tab) => ({ ...tab, href: hrefWith({ tab: tab.label.toLowerCase() }), current: tab === shown }));
  return [choices("tabs", "Views of the run", links), h("div.tab", { "data-key": shown.label }, shown.draw())];
}
