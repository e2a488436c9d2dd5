import { h } from "./dom.js";
import { dateAndTime, duration, percent, secondsSince } from "./format.js";
import { empty, table } from "./parts.js";
import { nodeHref } from "./route.js";

/**
 * The seconds with work running, up to now.
 * @param {ViewRunPage} run
 */
export function activeSeconds(run) {
  return run.active + (run.working ? secondsSince(run.updated) : 0);
}

/** @param {number} total */
function ticksUpTo(total) {
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
  const step = steps.find((seconds) => total / seconds <= 6) ?? Math.ceil(total / 6 / 86400) * 86400;
  return Array.from({ length: Math.ceil((total * 0.94) / step) }, (_, i) => i * step);
}

/** @param {ViewRunPage} run */
export function timeline(run) {
  const total = activeSeconds(run);
  if (!run.bars) return empty("Nothing has started yet.");
  /** @param {number} seconds */
  const at = (seconds) => `left: ${percent(seconds, total)}`;
  const rows = [...Map.groupBy(run.bars, (bar) => bar.node)].map(([node, bars], i) => {
    const drawn = bars.map(({ from, to = total, tone, text }) =>
      h("span.bar", { "data-tone": tone, title: text, style: `${at(from)}; width: ${percent(to - from, total)}` }),
    );
    return h(
      "a.row",
      { href: nodeHref(node), tabindex: i ? -1 : 0, "data-key": node, "data-node": node },
      h("span.label", { title: node }, node),
      h("span.track", {}, drawn),
      h("span.took", {}, duration(lengthOf(bars, total))),
    );
  });
  const ticks = ticksUpTo(total);
  const decisions = run.decisions ?? [];
  const rules = [
    ticks.map((tick) => h("span.tick", { style: at(tick) }, duration(tick))),
    decisions.map((decision) => h("span.tick.person", { style: at(decision.at) }, "●")),
  ];
  const decided = decisions.map(({ time, action, node, by, note }) => [dateAndTime(time), action, node, by, note]);
  return [
    h("div.card.timeline", { "data-arrows": true }, h("div.rules", { "aria-hidden": "true" }, rules), rows),
    h("p.legend", {}, h("span", {}, "● a person's decision"), h("span", {}, "Time spent waiting is left out")),
    decided.length > 0 && [h("h2", {}, "Decisions"), table(["When", "Decision", "Node", "By", "Note"], decided)],
  ];
}

/**
 * Counts once the time in which a panel's members overlap.
 * @param {ViewBar[]} bars
 * @param {number} now
 */
function lengthOf(bars, now) {
  let [length, end] = [0, 0];
  for (const { from, to = now } of bars) {
    length += Math.max(0, to - Math.max(from, end));
    end = Math.max(end, to);
  }
  return length;
}
