import { loadDiff } from "./data.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { whenLoaded } from "./parts.js";
import { hrefWith, param } from "./route.js";

/** @param {{added: number, removed: number}} lines */
function tally({ added, removed }) {
  return h("span.tally", {}, h("ins", {}, `+${added}`), " ", h("del", {}, `−${removed}`));
}

/** @param {WebRow} row */
function diffRow(row) {
  const text = row.text.replace(/\r$/, "");
  if (row.kind === "file") return h("h4", { "data-file": text, tabindex: -1 }, text);
  const numbers = [h("i", {}, row.old), h("i", {}, row.new)];
  return h("div", { "data-row": row.kind }, numbers, h("span", {}, text, text !== row.text && h("i", {}, "␍")));
}

/** @param {ViewChange} change */
function commitsOf({ from, to }) {
  return `${from.slice(0, 7)}..${to.slice(0, 7)}`;
}

/**
 * A page's number holds only for the change that it was chosen in. Another opens at its start.
 * @param {ViewChange} change
 * @param {string} name the parameter that holds it
 */
export function pageOf(change, name) {
  const [commits, page] = param(name).split("-");
  return (commits === commitsOf(change) && Number(page)) || 0;
}

/**
 * Draws one page of a change.
 * @param {ViewChange} change
 * @param {string} name the parameter that holds the page's number
 */
export function diffView(change, name) {
  const page = pageOf(change, name);
  /** @param {number} other */
  const pageHref = (other) => hrefWith({ [name]: other ? `${commitsOf(change)}-${other}` : "" });
  return whenLoaded(loadDiff(change, page), (diff) => {
    const files = diff.files ?? [];
    const listed = files.map((file) => h("li", {}, h("a", { href: pageHref(file.page), "data-jump": file.path }, file.path), tally(file)));
    const unlisted = diff.file_count - files.length;
    const pager = [
      page > 0 && h("a", { href: pageHref(page - 1), "data-key": "back" }, "‹ Previous"),
      h("span", {}, `Page ${page + 1} of ${diff.pages}`),
      page + 1 < diff.pages && h("a", { href: pageHref(page + 1), "data-key": "on" }, "Next ›"),
    ];
    const commits = h("code.faint", {}, commitsOf(change));
    return h(
      "div.diff",
      { "data-key": commitsOf(change) },
      h(
        "details",
        { open: files.length > 1 && files.length <= 6 },
        h("summary", {}, `${count(diff.file_count, "file")} changed `, tally(diff), " ", commits),
        h("ul", {}, listed, unlisted > 0 && h("li", {}, `and ${unlisted} more`)),
      ),
      h("div.rows", { tabindex: 0, role: "region", "aria-label": "Diff", "data-key": page }, diff.rows?.map(diffRow)),
      diff.pages > 1 && h("nav.pager", { "aria-label": "Pages of the diff" }, pager),
    );
  });
}

/**
 * Scrolls a diff to one of its files, if that is on the page which is shown.
 * @param {Element} link
 */
export function jumpToFile(link) {
  const headings = link.closest(".diff")?.querySelectorAll("h4") ?? [];
  const heading = [...headings].find((one) => one.dataset.file === link.getAttribute("data-jump"));
  heading?.nextElementSibling?.scrollIntoView({ block: "center" });
  heading?.focus({ preventScroll: true });
}
