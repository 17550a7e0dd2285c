// A connector's schema history, for all tables or for one.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { count, counted, moment } from "./format.js";
import { card, code, empty, failure, hint, options, waiting } from "./parts.js";
import { loader } from "./poll.js";

const KINDS = { snapshot: "Snapshot", ddl: "DDL", move: "Offset moved", skip: "Skipped" };

/**
 * @param {Record<string, any>} record
 * @returns {HTMLElement}
 */
function historyItem({ time, kind, file, pos, database, tables, ddl }) {
  const head = html(
    "div",
    { class: "entry-head" },
    html("span", { class: "tag" }, KINDS[kind] ?? kind),
    html("strong", {}, tables.join(", ") || database),
    hint(moment(time), " · ", code(`${file}:${pos}`)),
  );
  return html("li", {}, head, html("pre", {}, ddl));
}

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function historyTab({ name, life }) {
  const tally = html("div", { role: "status" });
  const body = html("div", {}, waiting("Reading the history…"));
  const choice = html("select", { "aria-label": "Table" }, options("All tables", []));
  const history = loader(life, {
    load(signal) {
      patch(tally, hint("Reading…"));
      return call("GET", connectorPath(name, "history", { table: choice.value }), { signal });
    },
    show({ tables, records, count: all }) {
      const part = records.length < all ? `The latest ${count(records.length)} of ` : "";
      const list = html("ol", { class: "entries" }, records.map(historyItem));
      patch(choice, options("All tables", tables));
      patch(tally, hint(`${part}${counted(all, "record")}, newest first`));
      patch(body, records.length > 0 ? list : empty("No history yet"));
    },
    fail(error) {
      patch(tally);
      patch(body, failure("Could not read the history", error));
    },
  });
  choice.onchange = history.start;
  history.start();
  return card("Schema history", html("div", { class: "actions" }, tally, choice), body);
}
