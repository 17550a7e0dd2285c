// One record of the live sample: a line that opens into its columns and its JSON.

import { html } from "./dom.js";
import { memberOf, parseExact, writeExact } from "./exact-json.js";
import { clock, moment } from "./format.js";
import { hint, row, table } from "./parts.js";

/** @typedef {import("./exact-json.js").Tree} Tree */

const OPERATIONS = new Map([
  ['"c"', "Insert"],
  ['"u"', "Update"],
  ['"d"', "Delete"],
  ['"r"', "Read"],
  ['"t"', "Truncate"],
]);
const GLIMPSE_LENGTH_MAX = 300;

/**
 * @param {string | null} text
 * @returns {Tree} Without the wrapper that has its schema, or that schema's id.
 */
function payloadOf(text) {
  const tree = parseExact(text ?? "null");
  const hasSchema = memberOf(tree, "schema") || memberOf(tree, "schemaId");
  return hasSchema && tree.size === 2 ? (tree.get("payload") ?? tree) : tree;
}

/**
 * @param {[heading: string, image: Map<string, Tree>][]} images The row before, after, or both.
 * @returns {HTMLElement}
 */
function columnTable(images) {
  const columns = new Set(images.flatMap(([, image]) => [...image.keys()]));
  const line = (column) => {
    const values = images.map(([, image]) => writeExact(image.get(column) ?? ""));
    const mark = values[0] !== values.at(-1) && html("span", { class: "tag update" }, "changed");
    return row(column, [column, " ", mark], ...values);
  };
  return table(["Column", ...images.map(([heading]) => heading)], [...columns].map(line), "cells");
}

/**
 * @param {{topic: string, time: string, key: ?string, value: ?string, is_cut: boolean}} record
 * @returns {HTMLElement}
 */
export function recordItem({ topic, time, key, value, is_cut }) {
  const payload = payloadOf(value);
  const keyText = writeExact(payloadOf(key));
  const kind = value === null ? "Tombstone" : (OPERATIONS.get(memberOf(payload, "op")) ?? "Record");
  const images = [
    ["Before", memberOf(payload, "before")],
    ["After", memberOf(payload, "after")],
  ].filter(([, image]) => image instanceof Map);
  const glimpse = value === null ? keyText : writeExact(images.at(-1)?.[1] ?? payload);
  const summary = html(
    "summary",
    {},
    html("time", { datetime: time }, clock(time)),
    html("span", { class: `tag ${kind.toLowerCase()}` }, kind),
    html("span", { class: "topic" }, topic),
    html("code", {}, glimpse.slice(0, GLIMPSE_LENGTH_MAX)),
  );
  const body = html(
    "div",
    { class: "card-body" },
    hint(`${moment(time)} · ${topic}`, is_cut && " · cut at 64 KiB"),
    images.length > 0 && columnTable(images),
    html("h3", {}, "Key"),
    html("pre", {}, keyText),
    html("h3", {}, "Value"),
    html("pre", {}, writeExact(payload, "")),
  );
  const attributes = { class: "record", "data-key": `${topic} ${time} ${key}` };
  return html("details", attributes, summary, body);
}
