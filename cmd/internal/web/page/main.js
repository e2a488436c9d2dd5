import { beginDrawing, connection, loadListing, loadPolicy, loadRun, poll, report, shareToken, takeToken } from "./data.js";
import { askAfresh, decide, keepDraft } from "./decision.js";
import { jumpToFile } from "./diff.js";
import { h, morph, spelledOut } from "./dom.js";
import { figuresView } from "./figures.js";
import { clock } from "./format.js";
import { onKey } from "./keys.js";
import { listView } from "./list.js";
import { choices, notice, whenLoaded } from "./parts.js";
import { policyView } from "./policy.js";
import { hrefWith, param } from "./route.js";
import { runView } from "./run.js";

const pollEvery = 1000;

function currentView() {
  if (report || param("run")) {
    const run = loadRun();
    return { name: "Runs", title: run.value && `${run.value.status}: ${run.value.title}`, body: whenLoaded(run, runView) };
  }
  if (param("view") === "figures") return { name: "Figures", body: figuresView() };
  if (param("view") === "policy") return { name: "Policy", body: whenLoaded(loadPolicy(), policyView) };
  return { name: "Runs", body: whenLoaded(loadListing(), listView) };
}

/** @param {string} current */
function topBar(current) {
  const views = Object.entries({ Runs: "#", Policy: "#view=policy", Figures: "#view=figures" });
  const links = views.map(([label, href]) => ({ label, href, current: label === current }));
  return h(
    "header.top",
    {},
    h("b.brand", {}, "conductor"),
    report ? h("span.faint", {}, `Report of a run of ${report.run.project}`) : choices("tabs", "Views", links),
  );
}

function draw() {
  beginDrawing();
  clock.read = false;
  const { name, title, body } = currentView();
  const stale = connection.lost
    ? notice("bad", "conductor ui has stopped answering, so this page is out of date. Runs go on without it.")
    : connection.behind && notice("warn", "Runs on Temporal are shown as they last were here. See the terminal of conductor ui.");
  const page = h("div", {}, topBar(name), h("main", { "data-key": `${name} ${param("run")}` }, stale, body));
  document.title = spelledOut(`${title ?? name} · conductor`);
  morph(document.getElementById("app") ?? document.body, page);
}

/**
 * Puts the focus where the reader has gone to.
 * @param {HashChangeEvent} event
 */
function onNavigation({ oldURL }) {
  const before = new URLSearchParams(new URL(oldURL).hash.slice(1));
  /** @param {string} name */
  const changed = (name) => (before.get(name) ?? "") !== param(name);
  if (!report) takeToken();
  if (changed("run")) askAfresh();
  draw();
  if (changed("run") || changed("view") || changed("from")) {
    scrollTo(0, 0);
  } else if (changed("node")) {
    const target = document.querySelector(param("node") ? "aside" : `[data-node="${CSS.escape(before.get("node") ?? "")}"]`);
    if (target instanceof HTMLElement) target.focus();
    document.querySelector("a.box[aria-current]")?.scrollIntoView({ block: "nearest" }); // the panel has moved it
  }
}

async function keepUp() {
  const began = performance.now();
  if (!document.hidden || param("run")) await poll(); // a run's status shows in the tab's title
  if (clock.read && !document.hidden && !connection.lost) draw();
  const took = performance.now() - began;
  setTimeout(keepUp, Math.min(5 * pollEvery, Math.max(pollEvery, 10 * took))); // the agents need the processor more
}

connection.onChange = draw;
addEventListener("hashchange", onNavigation);
addEventListener("keydown", onKey);
addEventListener("click", (event) => {
  const { target, detail: clicks } = event;
  if (clicks > 1 && target instanceof HTMLButtonElement) event.preventDefault(); // by then it may ask another question
  const link = target instanceof Element && target.closest("[data-jump]");
  if (link) jumpToFile(link);
});
addEventListener("input", ({ target }) => {
  if (target instanceof HTMLTextAreaElement) keepDraft(target);
  if (target instanceof HTMLInputElement) location.replace(hrefWith({ find: target.value, from: "" }));
});
addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target instanceof HTMLFormElement) void decide(event.target, event.submitter?.getAttribute("value") ?? "");
});
if (report) {
  clock.stoppedAt = Date.parse(report.made);
} else {
  takeToken();
  shareToken();
  setTimeout(keepUp, pollEvery);
}
draw();
