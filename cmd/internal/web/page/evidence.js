// What a run has made, what its gates found, and what its tests prove.

import { diffView } from "./diff.js";
import { h } from "./dom.js";
import { choices, empty, findingList, outsideLink, pill, table } from "./parts.js";
import { hrefWith, nodeHref, param } from "./route.js";

const outcomeTones = /** @type {Record<string, string>} */ ({ ready: "good", "under way": "busy", waiting: "warn" });
const requirementTones = /** @type {Record<string, string>} */ ({ complete: "good", pending: "idle", withdrawn: "idle" });

/** @param {ViewRunPage} run */
export function changesView({ branches = [], late }) {
  const branch = branches.find(({ name }) => name === param("branch")) ?? branches.find(({ change }) => change);
  if (!branch?.change) return empty("Nothing has been changed.");
  const links = branches.map(({ name, title }) => ({
    label: title,
    href: hrefWith({ branch: name }),
    current: name === branch.name,
  }));
  const { pull_request: opened } = branch;
  const unseenByJudges = late?.map(({ node, paths }) => [h("a", { href: nodeHref(node) }, node), paths?.join(", ")]);
  return [
    branches.length > 1 && choices("chips", "Branches", links),
    h(
      "p.branch",
      {},
      pill(outcomeTones[branch.outcome] ?? "warn", branch.outcome),
      h("code", {}, branch.name),
      opened && outsideLink(opened.url, `Pull request ${opened.number}`),
    ),
    diffView(branch.change, "diff"),
    unseenByJudges && [h("h2", {}, "Changed after its judge or approver looked"), table(["Node", "Paths"], unseenByJudges)],
  ];
}

/** @param {ViewRunPage} run */
export function findingsView({ findings }) {
  if (!findings) return empty("No gate has a finding. Those that were fixed are in each gate's own panel.");
  return [...Map.groupBy(findings, (finding) => finding.node)].map(([node, ofNode]) =>
    h("section.card.padded", {}, h("h3", {}, h("a", { href: nodeHref(node) }, node)), findingList(ofNode)),
  );
}

/** @param {string[] | undefined} tests */
function testList(tests) {
  if (!tests?.length) return h("span.faint", {}, "none");
  return tests.map((test) => h("p.test", {}, h("code", {}, test)));
}

/** @param {ViewRunPage} run */
export function requirementsView({ requirements, criteria }) {
  const tests = "Tests that conductor saw pass";
  const traced = requirements?.map((one) => [
    h("b.whole", {}, one.id),
    [one.description, one.spec && h("p.faint", {}, one.spec)],
    pill(requirementTones[one.status] ?? "busy", one.status.replace("_", " ")),
    testList(one.tests),
    one.commits?.map((commit) => h("p", {}, h("code", {}, commit.slice(0, 7)))),
  ]);
  const proved = criteria?.map((one) => [
    [h("b.whole", {}, one.id), one.item && h("p.faint.whole", {}, one.item)],
    one.text,
    testList(one.tests),
  ]);
  return [
    traced && table(["Id", "Requirement", "Status", tests, "Commits"], traced),
    proved && table(["Id", "Criterion", tests], proved),
    !traced && !proved && empty("This run traces no requirements, and its task lists no criteria."),
  ];
}
