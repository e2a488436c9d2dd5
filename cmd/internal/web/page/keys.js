import { hrefWith, noPart, param } from "./route.js";

/**
 * A long list of links takes one stop of Tab, and the arrows move within it. Escape closes
 * a node's panel.
 * @param {KeyboardEvent} event
 */
export function onKey(event) {
  if (!(event.target instanceof HTMLElement) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && param("node")) {
    location.hash = hrefWith({ ...noPart, node: "" });
    return;
  }
  /** @type {HTMLElement[]} */
  const links = [...(event.target.closest("[data-arrows]")?.querySelectorAll("a") ?? [])];
  const at = links.indexOf(event.target);
  const last = links.length - 1;
  const moves = { ArrowUp: at - 1, ArrowLeft: at - 1, ArrowDown: at + 1, ArrowRight: at + 1, Home: 0, End: last };
  const next = new Map(Object.entries(moves)).get(event.key);
  if (at < 0 || next === undefined) return;
  event.preventDefault();
  links[next]?.focus();
}
