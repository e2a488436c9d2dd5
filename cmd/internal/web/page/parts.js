// Small pieces that several views share.

import { h } from "./dom.js";
import { percent } from "./format.js";

/** @import { Loaded } from "./data.js" */

/** @type {Record<string, string>} */
export const statusTones = { running: "busy", waiting: "warn", interrupted: "bad", done: "good", damaged: "bad" };

/**
 * @param {string | undefined} tone
 * @param {string} text
 */
export function pill(tone, text) {
  return h("span.pill", { "data-tone": tone ?? "idle" }, text);
}

/**
 * @param {string} tone
 * @param {...Content} content
 */
export function notice(tone, ...content) {
  return h("div.notice", { "data-tone": tone, role: tone === "bad" ? "alert" : undefined }, ...content);
}

/** @param {...Content} content */
export function empty(...content) {
  return h("p.empty", {}, ...content);
}

/**
 * Draws a document once it has come.
 * @template T
 * @param {Loaded<T>} loaded
 * @param {(value: T) => Content} draw
 * @returns {Content}
 */
export function whenLoaded({ value, error }, draw) {
  if (value !== undefined) return draw(value);
  return error ? notice("warn", error) : h("p.empty", { "aria-busy": "true" }, "Loading…");
}

/** @typedef {{label: string, href: string, current: boolean, count?: number}} Choice */

/**
 * @param {"tabs" | "chips"} look
 * @param {string} name
 * @param {Choice[]} options
 */
export function choices(look, name, options) {
  const links = options.map(({ label, href, current, count }) =>
    h("a", { href, "aria-current": current && "true", "data-key": label }, label, !!count && h("span.count", {}, count)),
  );
  return h(`nav.${look}`, { "aria-label": name }, links);
}

/**
 * A heading that ends in "#" is that of a column of numbers.
 * @param {string[]} headings
 * @param {Content[][]} rows
 */
export function table(headings, rows) {
  /** @param {number} column */
  const look = (column) => (headings[column]?.endsWith("#") ? ".number" : "");
  const head = headings.map((heading, i) => h(`th${look(i)}`, { scope: "col" }, heading.replace(/#$/, "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, i) => h(`td${look(i)}`, {}, cell)),
    ),
  );
  return h("div.card.scrolls", {}, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/**
 * @param {number} part
 * @param {number} whole
 * @param {string} tone
 */
export function meter(part, whole, tone) {
  return h("div.meter", { "data-tone": tone }, h("span", { style: `width: ${percent(part, whole)}` }));
}

/**
 * Links to another site, unless the URL is of a kind that could do something else.
 * @param {string} url
 * @param {string} text
 */
export function outsideLink(url, text) {
  return /^https?:\/\//.test(url) ? h("a", { href: url, rel: "noreferrer", target: "_blank" }, text) : text;
}

/** @param {ViewCommand[]} commands */
export function commandList(commands) {
  return h(
    "dl.commands",
    {},
    commands.map(({ line, purpose }) => [h("dt", {}, purpose), h("dd", {}, h("code", {}, line))]),
  );
}

/** @param {ViewFact[]} facts */
export function factList(facts) {
  return h(
    "dl.facts",
    {},
    facts.map(({ label, value }) => [h("dt", {}, label), h("dd", {}, value)]),
  );
}

/** @param {ViewFlaw[]} findings */
export function findingList(findings) {
  const items = findings.map(({ severity, grave, about, message }) =>
    h("li", {}, h("p", {}, pill(grave ? "bad" : "idle", severity), " ", h("span.faint", {}, about)), h("p.prose", {}, message)),
  );
  return h("ol.findings", {}, items);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} remark
 * @param {Content} [picture]
 */
export function tile(label, value, remark, picture) {
  return h("div.card.tile", {}, h("h2", {}, label), h("p", {}, h("b", {}, value), " ", h("span.faint", {}, remark)), picture);
}
