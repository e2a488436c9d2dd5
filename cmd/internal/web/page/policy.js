import { h } from "./dom.js";
import { dag, legend } from "./graph.js";
import { choices, empty, notice, pill, table } from "./parts.js";
import { hrefWith, param } from "./route.js";

/** @param {ViewPolicyPage} policy */
export function policyView({ tiers = [], gates, mistakes }) {
  const heading = h("h1", { tabindex: -1 }, "Policy");
  if (mistakes) return [heading, mistakes.map(mistakeNotice)];
  const matrix = param("tab") === "gates";
  const tabs = choices("tabs", "Views of the policy", [
    { label: "Tiers", href: hrefWith({ tab: "" }), current: !matrix, count: tiers.length },
    { label: "Gate matrix", href: hrefWith({ tab: "gates" }), current: matrix, count: gates?.length },
  ]);
  return [heading, tabs, matrix ? gateMatrix(tiers, gates) : [tiersSideBySide(tiers), legend("Blue steps may write")]];
}

/** @param {ViewDiagnostic} mistake */
function mistakeNotice({ summary, detail, file, line, snippet }) {
  return notice("bad", h("b", {}, summary), file && ` in ${file}, line ${line}`, snippet && h("pre", {}, snippet), h("p", {}, detail));
}

/**
 * @param {ViewTierColumn[]} tiers
 * @param {ViewGateRow[] | undefined} gates
 */
function gateMatrix(tiers, gates) {
  if (!gates) return empty("This policy has no gates.");
  /** @param {string} mode */
  const cell = (mode) => {
    if (mode === "skip") return h("span.faint.skip", {}, mode);
    return mode === "blocking" ? pill("bad", `◆ ${mode}`) : pill("warn", `◇ ${mode}`);
  };
  const rows = gates.map(({ gate, modes }) => [h("b", {}, gate), ...(modes ?? []).map(cell)]);
  return table(["Gate", ...tiers.map((tier) => tier.name)], rows);
}

/** @param {ViewTierColumn[]} tiers */
function tiersSideBySide(tiers) {
  const columns = tiers.map(({ name, band, description, limits, lanes = [] }) =>
    h(
      "section.tier",
      { "aria-label": `Tier ${name}` },
      h("header", {}, h("h2", {}, name, " ", h("span.faint", {}, band)), h("p", {}, description), h("p.faint.prose", {}, limits)),
      h(
        "div.phases",
        {},
        lanes.map(({ phase, item, boxes }) =>
          h(item ? "section.lane.item" : "section.lane", {}, h("h3", {}, item ?? phase), dag(boxes ?? [], 1)),
        ),
      ),
    ),
  );
  return h("div.tiers", { tabindex: 0, role: "region", "aria-label": "Tiers" }, columns);
}
