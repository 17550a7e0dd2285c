// The pieces that the views share.

import { html } from "./dom.js";
import { capitalized } from "./format.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"good" | "busy" | "idle" | "warn" | "bad"} Tone */

/**
 * @param {Tone} tone
 * @param {string} text
 * @returns {HTMLElement}
 */
export function badge(tone, text) {
  return html("span", { class: `badge ${tone}` }, icon(tone), text);
}

/**
 * @param {Tone} tone
 * @param {string} title
 * @param {...Child} details
 * @returns {HTMLElement}
 */
export function notice(tone, title, ...details) {
  const text = html("div", {}, html("strong", {}, title), details);
  return html("div", { class: `notice ${tone}` }, icon(tone), text);
}

/**
 * @param {string} title
 * @param {Error} error
 * @returns {HTMLElement}
 */
export function failure(title, error) {
  return notice("bad", title, html("p", {}, capitalized(error.message)));
}

/**
 * @param {string} title
 * @param {Child} aside Goes beside the title.
 * @param {...Child} body
 * @returns {HTMLElement}
 */
export function card(title, aside, ...body) {
  const head = html("div", { class: "card-head" }, html("h2", {}, title), aside);
  return html("section", { class: "card", "aria-label": title, "data-key": title }, head, body);
}

/**
 * @param {...Child} text
 * @returns {HTMLElement}
 */
export function hint(...text) {
  return html("p", { class: "hint" }, text);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function code(text) {
  return html("code", {}, text);
}

/**
 * @param {string} title
 * @param {...Child} advice
 * @returns {HTMLElement}
 */
export function empty(title, ...advice) {
  return html("div", { class: "empty" }, html("strong", {}, title), advice);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function waiting(text) {
  return html("p", { class: "waiting" }, text);
}

/**
 * @param {[label: string, value: Child, note?: Child][]} items
 * @returns {HTMLElement}
 */
export function figures(items) {
  const figure = ([label, value, note]) =>
    html(
      "div",
      {},
      html("dt", {}, label),
      html("dd", { class: "value" }, value),
      note && html("dd", { class: "hint" }, note),
    );
  return html("dl", { class: "figures" }, items.map(figure));
}

/**
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 * @param {string} [kind] A class for the table.
 * @returns {HTMLElement}
 */
export function table(headings, rows, kind) {
  const cells = headings.map((heading) => html("th", { scope: "col" }, heading));
  const head = html("thead", {}, html("tr", {}, cells));
  return html("table", { class: kind }, head, html("tbody", {}, rows));
}

/**
 * @param {string} key
 * @param {Child} heading
 * @param {...Child} cells
 * @returns {HTMLElement}
 */
export function row(key, heading, ...cells) {
  const data = cells.map((cell) => html("td", {}, cell));
  return html("tr", { "data-key": key }, html("th", { scope: "row" }, heading), data);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @returns {HTMLElement}
 */
export function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @returns {HTMLInputElement} For names and code, which no browser should correct.
 */
export function input(attributes) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return html("input", { type: "text", ...plain, ...attributes });
}

/**
 * @param {string} label
 * @param {() => void} oninput
 * @returns {HTMLInputElement} The key / leads to it.
 */
export function filterInput(label, oninput) {
  const names = { "aria-label": label, placeholder: label, "aria-keyshortcuts": "/" };
  return input({ type: "search", ...names, oninput });
}

/**
 * @param {HTMLInputElement} filter
 * @param {...(string | null | undefined)} texts
 * @returns {boolean}
 */
export function passes(filter, ...texts) {
  const wanted = filter.value.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

/**
 * @param {string} all The label of the choice whose value is empty.
 * @param {string[]} values
 * @returns {HTMLElement[]}
 */
export function options(all, values) {
  const option = (value) => html("option", { value, "data-key": value }, value || all);
  return ["", ...values].map(option);
}

/**
 * @param {string} kind Its classes.
 * @param {() => void} submit
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function form(kind, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return html("form", { class: kind, onsubmit }, children);
}
