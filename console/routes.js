// The addresses of the views. They are in the hash, so the worker serves one page for all.

/**
 * @param {string} name
 * @param {string} [tab]
 * @returns {string}
 */
export function connectorLink(name, tab = "") {
  return `#/connectors/${encodeURIComponent(name)}${tab && `/${tab}`}`;
}

/** @returns {{name: string | null, tab: string}} With no name, it is the overview. */
export function currentRoute() {
  const [, section, name, tab = ""] = location.hash.split("/");
  try {
    return { name: section === "connectors" && name ? decodeURIComponent(name) : null, tab };
  } catch {
    return { name: null, tab: "" };
  }
}
