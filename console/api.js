// Calls to the worker's API, and the login that they carry. docs/openapi.yaml has the replies.

const LOGIN_KEY = "binwake.login";

/** How long a polled route may take before its figures count as stale. */
export const POLL_TIMEOUT_MS = 8000;

/** Fires "refused" when the worker wants a login, or another one. */
export const door = new EventTarget();

class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Headers and btoa take one character for each byte.
 * @param {string} text
 * @returns {string}
 */
function utf8Bytes(text) {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** @param {{user: string, password: string} | {token: string}} login */
export function keepLogin(login) {
  const header =
    "token" in login
      ? `Bearer ${utf8Bytes(login.token)}`
      : `Basic ${btoa(utf8Bytes(`${login.user}:${login.password}`))}`;
  sessionStorage.setItem(LOGIN_KEY, header);
}

export function forgetLogin() {
  sessionStorage.removeItem(LOGIN_KEY);
}

/** @returns {boolean} */
export function hasLogin() {
  return sessionStorage.getItem(LOGIN_KEY) !== null;
}

/**
 * @param {string} name
 * @param {string} route
 * @param {Record<string, string>} [query] Empty values are left out.
 * @returns {string}
 */
export function connectorPath(name, route, query = {}) {
  const search = Object.entries(query)
    .filter(([, value]) => value)
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join("&");
  return `connectors/${encodeURIComponent(name)}/${route}${search && `?${search}`}`;
}

/**
 * @param {string} method
 * @param {string} path From the API's root, which a proxy may have moved.
 * @param {{body?: object, signal?: AbortSignal, timeoutMs?: number}} [options]
 * @returns {Promise<any>} The reply's JSON, or null if it has none.
 */
export async function call(method, path, { body, signal, timeoutMs } = {}) {
  // With this header, a 401 does not make the browser ask for a password by itself.
  const headers = { "X-Requested-With": "binwake", "Content-Type": "application/json" };
  if (hasLogin()) {
    headers.Authorization = sessionStorage.getItem(LOGIN_KEY);
  }
  const limits = [signal, timeoutMs && AbortSignal.timeout(timeoutMs)].filter(Boolean);
  const request = { method, headers, body: JSON.stringify(body), signal: AbortSignal.any(limits) };
  let response;
  let text;
  try {
    response = await fetch(`../${path}`, request);
    text = await response.text();
  } catch {
    throw new ApiError(0, "The worker does not answer.");
  }
  if (response.status === 401) {
    door.dispatchEvent(new Event("refused"));
  }
  if (!response.ok) {
    throw new ApiError(response.status, messageIn(text) ?? `HTTP ${response.status}`);
  }
  return text ? JSON.parse(text) : null;
}

/**
 * @param {string} text An error's body, which is not JSON if a proxy wrote it.
 * @returns {string | undefined}
 */
function messageIn(text) {
  try {
    return JSON.parse(text).message;
  } catch {
    return undefined;
  }
}
