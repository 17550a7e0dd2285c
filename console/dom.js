// Builds elements, and updates them in place. A string only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | Function | null | undefined>} Attributes */

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
function toNodes(children) {
  return children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(String(child))));
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element[name] = value;
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes] A function is a handler, as in `onclick`.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Node} node
 * @returns {string} The same for two nodes that play the same part.
 */
function keyOf(node) {
  const own = node instanceof Element ? (node.dataset.key ?? node.classList[0]) : "";
  return `${node.nodeName} ${own}`;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 * @returns {Node} `old`, which now looks like `fresh`.
 */
function update(old, fresh) {
  if (!(old instanceof Element)) {
    // Even an equal text would end a selection.
    if (old.nodeValue !== fresh.nodeValue) {
      old.nodeValue = fresh.nodeValue;
    }
    return old;
  }
  for (const name of old.getAttributeNames()) {
    // Whether details are open is the reader's choice.
    if (name !== "open" && !fresh.hasAttribute(name)) {
      old.removeAttribute(name);
    }
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) {
      old.setAttribute(name, value);
    }
  }
  old.onclick = fresh.onclick;
  patch(old, [...fresh.childNodes]);
  return old;
}

/**
 * Gives `parent` these children, and keeps the nodes that are there already, so that focus,
 * scrolling and selections outlast a poll. `data-key` tells the items of a list apart.
 * Of the handlers, only `onclick` is renewed.
 * @param {Element} parent
 * @param {...Child} children
 */
export function patch(parent, ...children) {
  const unused = Map.groupBy(parent.childNodes, keyOf);
  const wanted = toNodes(children).map((fresh) => {
    const old = unused.get(keyOf(fresh))?.shift();
    return old ? update(old, fresh) : fresh;
  });
  for (const node of [...unused.values()].flat()) {
    node.remove();
  }
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) {
      next = next.nextSibling;
    } else if (node.parentNode === parent && node.contains(document.activeElement)) {
      // A node that is moved loses the focus, so the ones that follow it move instead.
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}
