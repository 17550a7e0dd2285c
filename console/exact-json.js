// JSON that keeps each value as it was written, since JSON.parse rounds integers beyond 2^53.

/** @typedef {string | Tree[] | Map<string, Tree>} Tree A string is a scalar's own JSON text. */

// Commas and colons say nothing in a text that is known to be valid.
const TOKEN = /"(?:[^"\\]|\\.)*"|[[\]{}]|[^\s"[\]{},:]+/g;

/**
 * @param {string} text
 * @returns {Tree} The text itself if it is not JSON, or was cut.
 */
export function parseExact(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  const tokens = text.match(TOKEN);
  let next = 0;

  /** @returns {Tree} */
  function read() {
    const token = tokens[next++];
    if (token !== "[" && token !== "{") {
      return token;
    }
    const items = [];
    while (tokens[next] !== "]" && tokens[next] !== "}") {
      items.push(token === "{" ? [JSON.parse(tokens[next++]), read()] : read());
    }
    next++;
    return token === "{" ? new Map(items) : items;
  }
  return read();
}

/**
 * @param {Tree} tree
 * @param {string | null} [margin] The start of each line, or null for all on one.
 * @returns {string}
 */
export function writeExact(tree, margin = null) {
  if (typeof tree === "string") {
    return tree;
  }
  const inner = margin === null ? null : `${margin}  `;
  const isObject = tree instanceof Map;
  const [open, close] = isObject ? "{}" : "[]";
  const items = [...tree.entries()].map(
    ([key, value]) => (isObject ? `${JSON.stringify(key)}: ` : "") + writeExact(value, inner),
  );
  if (margin === null || items.length === 0) {
    return open + items.join(", ") + close;
  }
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${margin}${close}`;
}

/**
 * @param {Tree | undefined} tree
 * @param {string} key
 * @returns {Tree | undefined}
 */
export function memberOf(tree, key) {
  return tree instanceof Map ? tree.get(key) : undefined;
}
