// What a move would do, and the confirmation that carries it out.

import { html } from "./dom.js";
import { bytes, capitalized, count, counted, moment } from "./format.js";
import { card, code, figures, form, hint, notice } from "./parts.js";

/** @typedef {Record<string, any>} Move The reply of POST /connectors/NAME/rewind. */

/**
 * @param {Move} move
 * @returns {boolean} Whether the worker wants `allow_skip` for it.
 */
function maySkip({ transactions, is_backward }) {
  return transactions === null || (!is_backward && transactions > 0);
}

/**
 * @param {Move} move
 * @returns {HTMLElement}
 */
function effect(move) {
  const text = (words) => html("p", {}, words);
  if (move.transactions === null) {
    const why = "The connector's offset is not in this log, so what lies between is not known.";
    return notice("bad", "This move may skip changes", text(why));
  }
  const amount = counted(move.transactions, "transaction");
  if (maySkip(move)) {
    return notice("bad", `This move skips ${amount}`, text("Their changes are never published."));
  }
  if (move.transactions === 0) {
    return notice("idle", "No transaction lies between the two places");
  }
  const more = "Consumers get those changes again, with any that are published until you confirm.";
  return notice("busy", `This move replays ${amount}`, text(more));
}

/**
 * @param {Move} move
 * @returns {HTMLElement}
 */
function moveFigures(move) {
  const when = (place) => (place.time ? moment(place.time) : "the end of the log");
  const end = (label, place) => [label, code(place?.point ?? "unknown"), place && when(place)];
  return figures([
    end("From", move.from),
    end("To", move.to),
    ["Transactions", count(move.transactions), `${bytes(move.bytes)} of binlog`],
    ["DDL between", count(move.ddl_count)],
  ]);
}

/**
 * @param {Move} move
 * @returns {import("./dom.js").Child}
 */
function statements({ ddl, ddl_count }) {
  const item = (each) =>
    html("li", {}, hint(moment(each.time), " · ", code(each.point)), html("pre", {}, each.ddl));
  const part = ddl.length < ddl_count ? `, the first ${ddl.length}` : "";
  const list = html("ol", { class: "statements" }, ddl.map(item));
  return ddl.length > 0 && [html("h3", {}, `DDL between${part}`), list];
}

/**
 * @param {string} name
 * @param {Move} move
 * @param {(allowSkip: boolean) => void} confirm
 * @param {() => void} cancel
 * @returns {HTMLElement}
 */
export function previewCard(name, move, confirm, cancel) {
  const skips = maySkip(move);
  const consent = html("input", { type: "checkbox", required: true });
  const verb = skips ? "Move" : "Rewind";
  const body = form(
    "card-body",
    () => confirm(consent.checked),
    effect(move),
    move.warnings.map((text) => notice("warn", "Warning", html("p", {}, capitalized(text)))),
    moveFigures(move),
    statements(move),
    skips && html("label", { class: "consent" }, consent, "Skip these changes for good"),
    html(
      "div",
      { class: "actions" },
      html("button", { class: skips ? "danger" : "primary" }, `${verb} ${name}`),
      html("button", { type: "button", onclick: cancel }, "Cancel"),
      hint("The connector is stopped for the move, and then gets the state that it had."),
    ),
  );
  return card("Preview", hint("Nothing has been changed yet"), body);
}
