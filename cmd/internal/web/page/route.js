// What the page shows is all in the URL's fragment, so Back, reloading and links work.

/** @typedef {Record<string, string | number | undefined>} Params */

/** @param {string} name */
export function param(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/**
 * Writes the parameters that have a value.
 * @param {Params} params
 */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/**
 * Links to the present view, with some parameters changed.
 * @param {Params} changes
 */
export function hrefWith(changes) {
  return `#${query({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes })}`;
}

/** Clears all that a node's panel keeps in the URL. */
export const noPart = { part: "", pick: "", at: "", nodeDiff: "" };

/**
 * @param {string} node
 * @param {string} [part]
 */
export function nodeHref(node, part) {
  return hrefWith({ ...noPart, node, part });
}
