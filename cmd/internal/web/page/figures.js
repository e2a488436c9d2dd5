import { loadFigures } from "./data.js";
import { h } from "./dom.js";
import { duration } from "./format.js";
import { choices, empty, meter, notice, table, tile, whenLoaded } from "./parts.js";
import { hrefWith, param } from "./route.js";

export function figuresView() {
  /** @type {(name: string, options: Record<string, string>) => Element} */
  const filter = (name, options) =>
    choices(
      "chips",
      name,
      Object.entries(options).map(([label, value]) => ({ label, href: hrefWith({ [name]: value }), current: param(name) === value })),
    );
  return [
    h("h1", { tabindex: -1 }, "Figures across runs"),
    h(
      "div.filters",
      {},
      filter("days", { "all time": "", "30 days": "30", "7 days": "7" }),
      filter("scripted", { "real answers": "", "scripted answers": "1" }),
    ),
    whenLoaded(loadFigures(), figures),
  ];
}

/** @param {ViewFiguresPage} page */
function figures({ total, cost, spending = [], failures = [], notes = [] }) {
  const remarks = h(
    "p.legend",
    {},
    notes.map((note) => h("span", {}, note)),
  );
  if (total.runs === 0) return [empty("There are no such runs."), remarks];
  return [
    param("scripted") && notice("warn", "Scripts gave these answers and their prices. No money was spent on them."),
    h(
      "div.tiles",
      {},
      tile("Runs", String(total.runs), `(${total.done} done)`),
      tile("Cost", cost, ""),
      tile("Model calls", String(total.calls), `(${total.failed_calls} failed)`),
      tile("Time at work", duration(total.active_seconds), ""),
    ),
    h(
      "div.figures",
      {},
      h(
        "div",
        {},
        spending.map((one) => figureTable(one, "busy")),
      ),
      h(
        "div",
        {},
        failures.map((one) => figureTable(one, "bad")),
      ),
    ),
    remarks,
  ];
}

/**
 * @param {ViewFigureTable} figure
 * @param {string} tone of its bars
 */
function figureTable({ title, names, heads = [], rows = [], sizes = [], more }, tone) {
  const largest = Math.max(...sizes);
  const cells = rows.map(([name, ...rest], i) => [[name, meter(sizes[i] ?? 0, largest, tone)], ...rest]);
  const headings = heads.map((head, i) => (i < names ? head : `${head}#`));
  return h("section", {}, h("h2", {}, title), table(headings, cells), more > 0 && h("p.faint", {}, `and ${more} more`));
}
