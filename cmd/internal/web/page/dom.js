// Every string reaches the document through this file, and always as text.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** Characters that cannot be seen, or that reorder what can, but for the four that emoji and some scripts need. */
const unseen = /((?!\t|\n|\u200c|\u200d|\ufe0e|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029])/u;

/** @param {string} character */
function spelling(character) {
  const code = character.codePointAt(0) ?? 0;
  const [prefix, digits] = code < 0x100 ? ["\\x", 2] : code < 0x10000 ? ["\\u", 4] : ["\\U", 8];
  return prefix + code.toString(16).padStart(digits, "0");
}

/** @param {string} text */
export function spelledOut(text) {
  if (!unseen.test(text)) return text;
  return text
    .split(unseen)
    .map((piece, i) => (i % 2 ? spelling(piece) : piece))
    .join("");
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
function append(parent, content) {
  if (typeof content === "string" && !unseen.test(content)) {
    if (content) parent.append(content);
  } else if (typeof content === "string") {
    const pieces = content.replaceAll("\r\n", "\n").split(unseen);
    for (const [i, piece] of pieces.entries()) {
      if (piece) parent.append(i % 2 ? h("span.unseen", {}, spelling(piece)) : piece);
    }
  } else if (content instanceof Node) {
    parent.append(content);
  } else if (typeof content === "number") {
    parent.append(String(content));
  } else if (content) {
    for (const part of content) append(parent, part);
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  if (name === "style" && element instanceof HTMLElement) {
    element.style.cssText = value; // the security policy refuses the attribute
  } else {
    element.setAttribute(name, value);
  }
}

/**
 * Makes an element from a selector such as "a.button".
 * @param {string} selector
 * @param {Attributes} attributes
 * @param {...Content} content
 */
export function h(selector, attributes, ...content) {
  const [tag = "", ...classes] = selector.split(".");
  const element = ["svg", "path"].includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    const text = value === true ? "" : String(value);
    setAttribute(element, name, name === "title" || name === "aria-label" ? spelledOut(text) : text);
  }
  for (const part of content) append(element, part);
  return element;
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key") ?? node.classList[0]}` : "";
}

/**
 * Gives an element the children of another, and keeps those of its own that are of the same
 * kind. So focus, scrolling, a selection and what was typed all outlast an update.
 * @param {Node} shown
 * @param {Node} wanted
 */
export function morph(shown, wanted) {
  const spare = Map.groupBy([...shown.childNodes].reverse(), keyOf);
  const children = [...wanted.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.pop();
    if (kept && !kept.isEqualNode(child)) update(kept, child);
    return kept ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function update(shown, wanted) {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue; // the reader opens and closes details
    if (value === null) shown.removeAttribute(name);
    else setAttribute(shown, name, value);
  }
  morph(shown, wanted);
}
