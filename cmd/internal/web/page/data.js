// Views ask for documents as they draw. One that has not come yet is fetched, and the
// page is drawn again when it has. A report holds all of its own.

import { hrefWith, param, query } from "./route.js";

/**
 * @template T
 * @typedef {{value?: T, error?: string}} Loaded
 */
/** @typedef {Loaded<unknown> & {tag?: string, busy?: boolean, polled: boolean}} Resource */

/** @type {WebReport | null} */
export const report = JSON.parse(document.getElementById("report")?.textContent || "null");

/** Behind says that the server answers, but cannot keep up with the runs on Temporal. */
export const connection = { lost: false, behind: false, onChange() {} };

/** A server that is suspended, or behind a dead tunnel, leaves a request open for ever. */
const longestWait = 20_000;

/** @type {Map<string, Resource>} */
let resources = new Map();
/** @type {Map<string, Resource>} */
let earlierResources = new Map();

/** Moves the token from the address bar to this tab's own storage, which no other port can read. */
export function takeToken() {
  if (!param("token")) return;
  sessionStorage.setItem("token", param("token"));
  history.replaceState(null, "", hrefWith({ token: "" }));
}

/** Lets a link be opened in a new tab, which asks the others of this origin for the token. */
export function shareToken() {
  const tabs = new BroadcastChannel("token");
  tabs.onmessage = ({ data }) => {
    const own = sessionStorage.getItem("token");
    if (own && !data) tabs.postMessage(own);
    if (data && !own) sessionStorage.setItem("token", data);
  };
  if (!sessionStorage.getItem("token")) tabs.postMessage("");
}

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} options
 */
function request(path, options) {
  const headers = { ...options.headers, Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  return fetch(`/api/${path}`, { ...options, headers, credentials: "omit" });
}

/**
 * @param {string} path
 * @param {Resource} resource
 */
async function fetchInto(path, resource) {
  const standing = () => `${resource.tag} ${resource.error} ${connection.lost} ${connection.behind}`;
  let before = standing();
  const markLost = () => {
    connection.lost = true;
    before = standing();
    connection.onChange();
  };
  resource.busy = true;
  const waiting = resource.polled ? setTimeout(markLost, longestWait) : undefined;
  try {
    const response = await request(path, { headers: { "If-None-Match": resource.tag ?? "" } });
    if (response.status !== 304) {
      const body = await response.text();
      resource.value = response.ok ? JSON.parse(body) : undefined;
      resource.error = response.ok ? undefined : body;
      resource.tag = response.headers.get("ETag") ?? undefined;
    }
    Object.assign(connection, { lost: false, behind: response.headers.has("Conductor-Behind") });
  } catch {
    connection.lost = true;
  }
  clearTimeout(waiting);
  resource.busy = false;
  if (standing() !== before) connection.onChange();
}

/**
 * @template T
 * @param {string} path
 * @param {boolean} polled
 * @returns {Loaded<T>}
 */
function load(path, polled) {
  let resource = resources.get(path) ?? earlierResources.get(path);
  if (!resource) {
    resource = { polled };
    void fetchInto(path, resource);
  }
  resources.set(path, resource);
  return /** @type {Loaded<T>} */ (resource);
}

/** Starts a drawing. The documents that it does not ask for are forgotten. */
export function beginDrawing() {
  earlierResources = resources;
  resources = new Map();
}

export function poll() {
  const due = [...resources].filter(([, resource]) => !resource.busy && (resource.polled || !resource.tag));
  return Promise.all(due.map(([path, resource]) => fetchInto(path, resource)));
}

/**
 * @template T
 * @param {T | undefined} value
 * @returns {Loaded<T>}
 */
function fromReport(value) {
  return value ? { value } : { error: "This is left out of the report." };
}

/** @param {string} [rest] */
function runPath(rest = "") {
  return `runs/${encodeURIComponent(param("run"))}${rest}`;
}

/** @returns {Loaded<WebListing>} */
export function loadListing() {
  return load("runs", true);
}

/** @returns {Loaded<ViewPolicyPage>} */
export function loadPolicy() {
  return load("policy", false);
}

/** @returns {Loaded<ViewFiguresPage>} */
export function loadFigures() {
  return load(`figures?${query({ days: param("days"), scripted: param("scripted") })}`, false);
}

/** @returns {Loaded<ViewRunPage>} */
export function loadRun() {
  return report ? { value: report.run } : load(runPath(), true);
}

/**
 * @param {string} node
 * @returns {Loaded<ViewNodePage>}
 */
export function loadNode(node) {
  return report ? fromReport(report.nodes?.[node]) : load(runPath(`/node?${query({ node })}`), true);
}

/**
 * @param {ViewAttempt} attempt
 * @param {string} kind
 * @param {string} at
 * @returns {Loaded<WebText>}
 */
export function loadText({ node, number }, kind, at) {
  if (report) return fromReport(report.texts?.[`${node}/${number}/${kind}`]);
  return load(runPath(`/text?${query({ node, attempt: number, kind, at })}`), true);
}

/**
 * @param {ViewChange} change
 * @param {number} page
 * @returns {Loaded<WebDiff>}
 */
export function loadDiff(change, page) {
  if (report) return fromReport(report.diffs?.[`${change.from}..${change.to}`]?.[page]);
  return load(runPath(`/diff?${query({ ...change, page })}`), false);
}

/**
 * Returns why a decision was refused, or "".
 * @param {WebDecision} decision
 */
export async function sendDecision(decision) {
  try {
    const response = await request(runPath("/decision"), { method: "POST", body: JSON.stringify(decision) });
    return response.ok ? "" : await response.text();
  } catch {
    return "conductor did not answer. See with `conductor status` whether the decision was recorded.";
  }
}
