import { h } from "./dom.js";
import { percent } from "./format.js";
import { boxSize, layOut } from "./layout.js";
import { nodeHref, param } from "./route.js";

/** A DAG is drawn in bands of about this height, so that the browser can skip those out of view. */
const bandHeight = 600;

/** A mark goes with each colour, for those who cannot tell colours apart. */
const toneMarks = /** @type {Record<string, string>} */ ({ good: "✓", busy: "▸", warn: "!", bad: "✗" });

/** @param {ViewBox} box */
function kindMark({ kind, mode }) {
  if (kind === "gate") return mode === "blocking" ? "◆" : "◇";
  return { approval: "●", each: "∀" }[kind] ?? "";
}

/**
 * @param {ViewBox} box
 * @param {string} entry the node of a run that Tab goes to. Arrows lead to the others.
 */
function boxOf(box, entry) {
  const { id, kind, mode, writes, status, tone } = box;
  const attributes = { "data-key": id, "data-kind": mode ?? (writes ? "writes" : kind), title: `${id}\n${box.detail}` };
  const content = [
    h("span.name", {}, kindMark(box) && h("span.kind", { "aria-hidden": "true" }, kindMark(box)), box.title),
    h("span.detail", {}, box.detail),
  ];
  if (!status) return h("div.box", attributes, content);
  return h(
    "a.box",
    {
      ...attributes,
      href: nodeHref(id),
      tabindex: id === entry ? 0 : -1,
      "aria-label": `${id}, ${box.outcome}`,
      "aria-current": id === param("node") && "true",
      "data-node": id,
      "data-status": status,
      "data-tone": tone,
    },
    content,
    h("span.mark", { "aria-hidden": "true" }, toneMarks[tone ?? ""]),
  );
}

/**
 * @param {ViewBox[]} boxes
 * @param {number} mostColumns
 * @param {string} [entry]
 */
export function dag(boxes, mostColumns, entry = "") {
  const { width, height, paths, units } = layOut(boxes, mostColumns);
  const drawn = [...Map.groupBy(units, (unit) => Math.floor(unit.top / bandHeight)).values()].map((band) => {
    const top = band.reduce((highest, unit) => Math.min(highest, unit.top), height);
    const bottom = band.reduce((lowest, unit) => Math.max(lowest, unit.top + unit.height), 0);
    const inside = band.map((unit) =>
      h(
        unit.boxes.length > 1 ? "div.unit.together" : "div.unit",
        {
          style: `left: ${percent(unit.left, width)}; top: ${unit.top - top}px; width: ${percent(unit.width, width)}; --span: ${unit.span}`,
        },
        unit.boxes.map((box) => boxOf(box, entry)),
      ),
    );
    return h("div.band", { style: `top: ${top}px; height: ${bottom - top}px` }, h("div", {}, inside));
  });
  const lines = h(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    paths.map((d) => d && h("path", { d })),
  );
  return h("div.dag", { style: `--width: ${width}px; height: ${height}px`, "data-wide": width > boxSize.width }, lines, drawn);
}

/** @param {ViewLane[]} lanes */
export function boxesIn(lanes) {
  return lanes.flatMap((lane) => lane.boxes ?? []).filter((box) => box.kind !== "join");
}

/** @param {ViewLane[]} lanes */
export function runGraph(lanes) {
  const all = boxesIn(lanes);
  const entry = all.find((box) => box.id === param("node")) ?? all.find((box) => box.status !== "done") ?? all[0];
  let phases = 0;
  const drawn = lanes.map((lane) => {
    const boxes = boxesIn([lane]);
    const done = boxes.filter((box) => box.status === "done").length;
    return h(
      lane.item ? "section.lane.item" : "section.lane",
      { "data-key": `${lane.phase} ${lane.item}` },
      h(
        "h3",
        {},
        h("span.ordinal", {}, lane.item ? "∀" : ++phases),
        h("span.phase", {}, lane.item ?? lane.phase),
        h("span.faint", {}, `${done}/${boxes.length}`),
      ),
      lane.remark && h("p.remark", {}, lane.remark),
      dag(lane.boxes ?? [], Math.max(1, Math.min(5, Math.floor(innerWidth / 260))), entry?.id),
    );
  });
  return [h("div.lanes", { "data-arrows": true, "data-large": all.length > 100 }, drawn), legend()];
}

/** @param {...string} more */
export function legend(...more) {
  const keys = ["◆ blocking gate", "◇ advisory gate", "● approval by a person", "Steps in one frame run side by side", ...more];
  return h(
    "p.legend",
    {},
    keys.map((key) => h("span", {}, key)),
  );
}
