// What the page shows is all in the URL's fragment, so Back, reloading and links work.

/** @typedef {Record<string, string | number | undefined>} Params */

/** The fragment is parsed once, since each of a thousand links is made from it. */
const parsed = { hash: "", params: /** @type {Record<string, string>} */ ({}) };

function presentParams() {
  const { hash } = location;
  if (hash !== parsed.hash) Object.assign(parsed, { hash, params: Object.fromEntries(new URLSearchParams(hash.slice(1))) });
  return parsed.params;
}

/** @param {string} name */
export function param(name) {
  return presentParams()[name] ?? "";
}

/**
 * Writes the parameters that have a value.
 * @param {Params} params
 */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  return given.map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(value ?? "")}`).join("&");
}

/**
 * Links to the present view, with some parameters changed.
 * @param {Params} changes
 */
export function hrefWith(changes) {
  return `#${query({ ...presentParams(), ...changes })}`;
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
