// Lays out one lane's DAG from top to bottom, in time that is linear in its edges but for sorting.

export const boxSize = { width: 196, height: 42 };
const gaps = { across: 20, down: 18, within: 5, padding: 6 };

/**
 * Boxes with the same parents and the same children run side by side, and are drawn as one unit.
 * @typedef {object} Unit
 * @property {ViewBox[]} boxes
 * @property {Set<Unit>} parents
 * @property {number} rank
 * @property {number} column
 * @property {number} span how many columns it takes
 * @property {number} top
 * @property {number} height
 */

/** @param {ViewBox[]} boxes */
function unitsOf(boxes) {
  const children = boxes.map(() => /** @type {number[]} */ ([]));
  for (const [i, box] of boxes.entries()) {
    for (const parent of box.after ?? []) children[parent]?.push(i);
  }
  /** @type {Map<string, Unit>} */
  const alike = new Map();
  /** @type {(Unit | undefined)[]} */
  const unitAt = [];
  for (const [i, box] of boxes.entries()) {
    const isJoin = box.kind === "join";
    if (isJoin && !(box.after && children[i]?.length)) continue; // the order of phases says as much
    const key = isJoin ? box.id : `${box.after?.toSorted()}/${children[i]}`;
    const parents = new Set(box.after?.flatMap((parent) => unitAt[parent] ?? []));
    const rank = [...parents].reduce((deepest, parent) => Math.max(deepest, parent.rank + 1), 0);
    const unit = alike.get(key) ?? { boxes: [], parents, rank, column: 0, span: 1, top: 0, height: 0 };
    unit.boxes.push(box);
    alike.set(key, unit);
    unitAt[i] = unit;
  }
  return [...alike.values()];
}

/** @param {Unit} unit */
function heightOf({ boxes, span }) {
  if (boxes.length === 1) return boxes[0]?.kind === "join" ? 0 : boxSize.height;
  return Math.ceil(boxes.length / span) * (boxSize.height + gaps.within) - gaps.within + 2 * gaps.padding;
}

/** @param {number} column */
function leftOf(column) {
  return column * (boxSize.width + gaps.across);
}

/**
 * An edge that passes a rank goes down the gutter, where it cannot seem to touch a box.
 * @param {Unit} from
 * @param {Unit} to
 * @param {number} rankEnd the lowest point of the first one's rank
 */
function edgePath(from, to, rankEnd) {
  const [x1, x2] = [leftOf(from.column) + boxSize.width / 2, leftOf(to.column) + boxSize.width / 2];
  const start = `M${x1} ${from.top + from.height}V${rankEnd}`;
  const head = to.height ? `m-3.5 -5l3.5 5l3.5 -5` : "";
  if (to.rank === from.rank + 1) return `${start}v2L${x2} ${to.top - 7}v7${head}`;
  return `${start}v5H${leftOf(from.column) - gaps.across / 2 + 3}V${to.top - 9}H${x2}v9${head}`;
}

/**
 * @param {ViewBox[]} boxes
 * @param {number} mostColumns that a large unit may take
 */
export function layOut(boxes, mostColumns) {
  const units = unitsOf(boxes);
  const ranks = [...Map.groupBy(units, (unit) => unit.rank)].sort(([a], [b]) => a - b);
  /** @param {Unit} unit */
  const under = ({ parents }) => [...parents].reduce((sum, parent) => sum + parent.column, 0) / (parents.size || 1);
  /** @type {number[]} */
  const ends = [];
  let [top, columns] = [0, 1];
  for (const [, rank] of ranks) {
    let column = 0;
    for (const unit of rank.sort((a, b) => under(a) - under(b))) {
      unit.span = Math.min(mostColumns, Math.ceil(unit.boxes.length / 8));
      Object.assign(unit, { column, top, height: heightOf(unit) });
      column += unit.span;
    }
    columns = Math.max(columns, column);
    ends.push(top + rank.reduce((tallest, unit) => Math.max(tallest, unit.height), 0));
    top = (ends.at(-1) ?? 0) + gaps.down * (rank.length > 1 ? 2 : 1);
  }
  /** @param {Unit} to */
  const edgesInto = (to) => [...to.parents].map((from) => edgePath(from, to, ends[from.rank] ?? 0));
  return {
    width: leftOf(columns) - gaps.across,
    height: ends.at(-1) ?? 0,
    // With a path for each rank, the browser paints only those in view.
    paths: ranks.map(([, rank]) => rank.flatMap(edgesInto).join("")),
    units: units
      .filter((unit) => unit.height > 0)
      .map((unit) => ({ ...unit, left: leftOf(unit.column), width: leftOf(unit.span) - gaps.across })),
  };
}
