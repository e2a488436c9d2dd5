import { h } from "./dom.js";
import { ago, count, dateAndTime, dollars, duration, secondsSince } from "./format.js";
import { choices, empty, meter, pill, statusTones } from "./parts.js";
import { hrefWith, param, query } from "./route.js";

const runsOfAPage = 100;

/** Those that need a person come first. */
const statusOrder = ["waiting", "interrupted", "damaged", "running", "done", "cancelled"];

/** @param {ReportEntry} run */
function statusOf(run) {
  return run.status ?? "damaged";
}

/** @param {WebListing} listing */
export function listView({ project, runs }) {
  const heading = h("h1", { tabindex: -1 }, `Runs of ${project}`);
  if (!runs) return [heading, empty("There are no runs here yet. Start one with ", h("code", {}, "conductor apply TASK"))];
  const words = param("find").toLowerCase();
  /** @param {ReportEntry} run */
  const urgency = (run) => Math.min(statusOrder.indexOf(statusOf(run)), statusOrder.indexOf("done"));
  const found = runs
    .filter((run) => `${run.run_id} ${run.task} ${run.tier}`.toLowerCase().includes(words))
    .reverse()
    .sort((a, b) => urgency(a) - urgency(b));
  const byStatus = Map.groupBy(found, statusOf);
  const filters = ["", ...statusOrder.filter((status) => byStatus.has(status))].map((status) => ({
    label: status || "all",
    href: hrefWith({ status, from: "" }),
    current: status === param("status"),
    count: (byStatus.get(status) ?? found).length,
  }));
  const chosen = param("status") ? (byStatus.get(param("status")) ?? []) : found;
  const from = Number(param("from")) < chosen.length ? Number(param("from")) : 0;
  const to = Math.min(chosen.length, from + runsOfAPage);
  const search = h("input", { type: "search", value: param("find"), placeholder: "Find a task or an id", "aria-label": "Find" });
  return [
    heading,
    h("div.filters", {}, choices("chips", "Status", filters), search),
    chosen.length ? h("div.card.runs", { "data-arrows": true }, chosen.slice(from, to).map(runRow)) : empty("No run matches."),
    chosen.length > runsOfAPage &&
      h(
        "nav.pager",
        { "aria-label": "Pages of runs" },
        from > 0 && h("a", { href: hrefWith({ from: Math.max(0, from - runsOfAPage) }), "data-key": "back" }, "‹ Previous"),
        h("span", {}, `${from + 1}–${to} of ${count(chosen.length, "run")}`),
        to < chosen.length && h("a", { href: hrefWith({ from: to }), "data-key": "on" }, "Next ›"),
      ),
  ];
}

/**
 * @param {ReportEntry} run
 * @param {number} place
 */
function runRow(run, place) {
  const status = statusOf(run);
  const [need] = run.waiting ?? [];
  const about = [run.run_id, run.tier, status === "running" && run.phase, run.scripted && "scripted"].filter(Boolean);
  const figures = run.last_updated && [
    h("span.progress", {}, meter(run.nodes_done, run.nodes, statusTones[status] ?? "idle"), `${run.nodes_done}/${run.nodes}`),
    h("span.cost", { title: count(run.calls, "call") }, dollars(run.cost_usd), run.unpriced_calls > 0 && " + ?"),
    h("span.took", {}, duration(run.active_seconds + (status === "running" && !run.paused_until ? secondsSince(run.last_updated) : 0))),
    h("time.faint", { title: dateAndTime(run.last_updated) }, ago(run.last_updated)),
  ];
  return h(
    "a.run",
    { href: `#${query({ run: run.run_id })}`, tabindex: place ? -1 : 0, "data-key": run.run_id },
    h("span.status", {}, pill(statusTones[status], run.outcome === "no_change" ? "no change" : status)),
    h(
      "span.about",
      {},
      h("b", {}, run.task || run.error || "A run with no task"),
      need && h("span.need", {}, `${need.node} needs you: ${need.message}`),
      h("span.faint", {}, about.join(" · ")),
    ),
    figures,
  );
}
