// What a run needs from a person, and the form that gives it.

import { connection, loadDiff, poll, report, sendDecision } from "./data.js";
import { diffView, pageOf } from "./diff.js";
import { h } from "./dom.js";
import { choices, commandList, factList, findingList, notice } from "./parts.js";
import { hrefWith, nodeHref, param } from "./route.js";

/**
 * Seen is the state that the reader was first asked about. The page updates itself, but a
 * decision is about no later state until they have been told that there is one.
 */
const asking = { run: "", seen: 0, sending: false, refusal: "", answered: "" };

/**
 * What was typed for each run and node, since the form goes away while a run is at work.
 * @type {Map<string, string>}
 */
const drafts = new Map();

/** @param {HTMLTextAreaElement} field */
export function keepDraft(field) {
  drafts.set(field.name, field.value);
}

export function askAfresh() {
  Object.assign(asking, { run: "", refusal: "" });
}

/** @param {ViewRunPage} run */
export function needsSection(run) {
  const needs = run.needs ?? [];
  const need = needs.find((one) => one.node === param("need")) ?? needs[0];
  const refusal = asking.run === run.id && asking.refusal && notice("bad", asking.refusal);
  if (!need) return refusal;
  const others = needs.map(({ node }) => ({
    label: node,
    href: hrefWith({ need: node }),
    current: node === need.node,
  }));
  const findings = run.findings?.filter((finding) => finding.node === need.node) ?? [];
  const proposed = Object.entries(need.commands ?? {}).map(([label, value]) => ({ label, value }));
  const concerns = need.concerns?.map(({ path, reason }) => h("li", {}, h("code", {}, path), " ", reason));
  const question = h(
    "div.question",
    {},
    h("h3", {}, h("a", { href: nodeHref(need.node) }, need.node), " ", need.title),
    h(
      "div.reasons",
      {},
      h("p.prose", {}, need.message),
      concerns && h("ul", {}, concerns),
      proposed.length > 0 && factList(proposed),
      findings.length > 0 && findingList(findings),
    ),
    refusal,
    !report && reply(run, need),
  );
  return h(
    "section.card.needs",
    { "aria-label": "Needs you" },
    h("header", {}, h("h2", {}, report ? "Needs a person" : "Needs you"), needs.length > 1 && choices("chips", "What waits", others)),
    h("div.beside", {}, question, need.change && diffView(need.change, "needDiff")),
  );
}

/**
 * @param {ViewRunPage} run
 * @param {ViewNeed} need
 */
function reply(run, need) {
  const commands = commandList(need.next ?? []);
  if (run.status === "running" && !asking.sending) return notice("busy", "You can decide once the other steps have ended.");
  if (run.status === "interrupted") return commandList(run.next ?? []);
  if (!need.takes) return commands;
  if (asking.answered === `${run.id} ${run.seen}`) return notice("good", "Your decision is recorded.");
  if (asking.run !== run.id) Object.assign(asking, { run: run.id, seen: run.seen, refusal: "" });
  const movedOn = asking.seen !== run.seen && !asking.sending;
  const unread = need.change && !loadDiff(need.change, pageOf(need.change, "needDiff")).value;
  const disabled = movedOn || asking.sending || connection.lost;
  /** @type {(look: string, value: string, label: string, blocked?: boolean) => Element} */
  const button = (look, value, label, blocked) => h(`button${look}`, { value, "data-key": value, disabled: disabled || blocked }, label);
  const draft = `${run.id} ${need.node}`;
  const takes = new Set(need.takes);
  const rejection = h(
    "details.rejection",
    {},
    h("summary", {}, "Reject and end the run…"),
    h("p", {}, "This cancels the run for good. Its branch is kept."),
    button(".danger", "ends", "End the run"),
  );
  return h(
    "form",
    { "data-key": need.node, "data-sends-back": need.sends_back, "data-overrides": need.overrides },
    movedOn &&
      notice("warn", "The run has moved on since you began to look. ", h("button", { value: "afresh" }, "Decide on it as it is now")),
    h("label", {}, noteLabel(need), Object.assign(h("textarea", { name: draft, rows: 3 }), { value: drafts.get(draft) ?? "" })),
    h(
      "div.buttons",
      {},
      takes.has("answered") && button(".primary", "answered", "Answer"),
      takes.has("approved") &&
        (need.overrides ? button("", "approved", "Override the gate", unread) : button(".primary", "approved", "Approve", unread)),
      takes.has("rejected") && need.sends_back && button("", "rejected", "Reject and send back"),
    ),
    takes.has("rejected") && rejection,
    h("details.terminal", {}, h("summary", {}, "In a terminal"), commands),
  );
}

/** @param {ViewNeed} need */
function noteLabel({ takes, overrides, sends_back }) {
  if (takes?.includes("answered")) return "Your answer";
  if (overrides) return sends_back ? "Your reason to override, or what to change" : "Your reason";
  return sends_back ? "A note, or what to change" : "A note, if you wish";
}

/**
 * @param {HTMLFormElement} form
 * @param {string} chosen the value of the button
 */
export async function decide(form, chosen) {
  const field = form.querySelector("textarea");
  if (chosen === "afresh" || !field || asking.sending) {
    askAfresh();
    return connection.onChange();
  }
  const ends = chosen === "ends";
  field.required = !ends && (chosen !== "approved" || form.hasAttribute("data-overrides"));
  const valid = form.reportValidity();
  field.required = false;
  if (!valid) return;
  asking.sending = true;
  connection.onChange();
  const refusal = await sendDecision({
    action: ends ? "rejected" : chosen,
    node: form.dataset.key ?? "",
    note: ends && form.hasAttribute("data-sends-back") ? "" : field.value, // a note would send the work back
    seen: asking.seen,
    ends,
  });
  Object.assign(asking, { sending: false, refusal, answered: refusal ? "" : `${asking.run} ${asking.seen}` });
  if (!refusal) {
    form.reset();
    drafts.delete(field.name);
    askAfresh();
    document.querySelector("h1")?.focus();
  }
  connection.onChange();
  await poll();
}
