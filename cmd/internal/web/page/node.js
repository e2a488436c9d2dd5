// The panel that shows one node of a run.

import { loadNode, loadText, report } from "./data.js";
import { diffView } from "./diff.js";
import { h } from "./dom.js";
import { choices, empty, factList, findingList, pill, whenLoaded } from "./parts.js";
import { hrefWith, nodeHref, noPart, param } from "./route.js";

/** @param {string} id */
export function nodePanel(id) {
  const loaded = loadNode(id);
  return h(
    "aside.panel",
    { "aria-label": id, "data-key": id, tabindex: -1 },
    h(
      "header",
      {},
      h("h2", {}, id),
      loaded.value && pill(loaded.value.tone, loaded.value.outcome),
      h("a.close", { href: hrefWith({ ...noPart, node: "" }), "aria-label": "Close", title: "Close (Esc)" }, "×"),
    ),
    whenLoaded(loaded, nodeParts),
  );
}

/** @param {ViewNodePage} node */
function nodeParts(node) {
  const parts = {
    Summary: () => nodeSummary(node),
    Prompt: () => nodeText(node, "prompt"),
    Transcript: () => nodeText(node, "transcript"),
    Diff: () => nodeDiff(node.changes ?? []),
    Findings: () => nodeFindings(node),
  };
  const [shown, draw] = Object.entries(parts).find(([label]) => label.toLowerCase() === param("part")) ?? ["Summary", parts.Summary];
  const tabs = Object.keys(parts).map((label) => ({
    label,
    href: nodeHref(node.id, label.toLowerCase()),
    current: label === shown,
    count: label === "Findings" ? node.findings?.length : 0,
  }));
  return [choices("tabs", "Parts of the node", tabs), h("div.part", { "data-key": shown }, draw())];
}

/** @param {ViewNodePage} node */
function nodeSummary({ description, summary, facts, story, rationale, outputs }) {
  const moments = story?.map(({ time, tone, text, details }) =>
    h(
      "li",
      { "data-tone": tone },
      h("time", { datetime: time }, new Date(time).toLocaleTimeString(undefined, { hour12: false })),
      h("div", {}, text, details && h("p.prose.faint", {}, details.join("\n"))),
    ),
  );
  const reasons = rationale?.map((reason) => h("p", {}, h("b", {}, reason.decision), " ", reason.rationale));
  return [
    description && h("p.faint", {}, description),
    summary && h("p.prose.lead", {}, summary),
    factList(facts ?? []),
    moments && [h("h3", {}, "What happened"), h("ol.story", {}, moments)],
    reasons && [h("h3", {}, "Its decisions"), reasons],
    outputs?.map(({ label, value }) => [h("h3", {}, `Output: ${label}`), h("pre.text", {}, value)]),
  ];
}

/** @param {ViewNodePage} node */
function nodeFindings({ findings, sent_back: sentBack }) {
  return [
    findings ? findingList(findings) : empty(sentBack ? "It has no findings now." : "It has no findings."),
    sentBack?.map((round, i) => [h("h3", {}, `Sent back in round ${i + 1}`), findingList(round)]),
  ];
}

/**
 * Lets the reader choose among a node's attempts or changes. The latest is the default.
 * @template T
 * @param {T[]} options
 * @param {(option: T, place: number) => string} labelOf
 */
function pickOne(options, labelOf) {
  const picked = options[Number(param("pick")) - 1] ?? options.at(-1);
  const links = options.map((option, i) => ({
    label: labelOf(option, i),
    href: hrefWith({ pick: i + 1, at: "" }),
    current: option === picked,
  }));
  return { picked, chooser: options.length > 1 && choices("chips", "Which one", links) };
}

/** @param {ViewChange[]} changes */
function nodeDiff(changes) {
  const { picked, chooser } = pickOne(changes, (_, i) => `change ${i + 1}`);
  return picked ? [chooser, diffView(picked, "nodeDiff")] : empty("It has no change to show.");
}

/**
 * @param {ViewNodePage} node
 * @param {"prompt" | "transcript"} kind
 */
function nodeText(node, kind) {
  const attempts = node.attempts?.filter((attempt) => attempt.has?.includes(kind)) ?? [];
  const { picked, chooser } = pickOne(attempts, (attempt) => attempt.label);
  if (!picked) return empty(kind === "prompt" ? "No agent has been called." : "It has printed nothing.");
  const at = param("at");
  const drawn = whenLoaded(loadText(picked, kind, at), (text) => {
    const attributes = { tabindex: 0, role: "region", "aria-label": kind, "data-key": `${picked.label} ${at}` };
    const look = kind === "transcript" && at === "" ? "div.log.follows" : "div.log";
    return [h(look, attributes, h("pre", {}, text.text)), text.to - text.from < text.size && textPager(text)];
  });
  return [chooser, drawn];
}

/** @param {WebText} text */
function textPager({ from, to, size, step }) {
  /** @type {(label: string, at: number) => Element | false} */
  const link = (label, at) => !report && h("a", { href: hrefWith({ at }), "data-key": label }, label);
  /** @param {number} bytes */
  const kib = (bytes) => Math.round(bytes / 1024).toLocaleString("en");
  return h(
    "nav.pager",
    { "aria-label": "Parts of the text" },
    from > 0 && [link("« Start", 0), link("‹ Earlier", Math.max(0, from - step))],
    h("span", {}, `${kib(from)}–${kib(to)} of ${kib(size)} KiB`),
    to < size && [link("Later ›", to), link("End »", Math.max(0, size - step))],
  );
}
