// A connector's charts and figures.

import { call, connectorPath, POLL_TIMEOUT_MS } from "./api.js";
import { chart, LAG, THROUGHPUT } from "./chart.js";
import { html, patch } from "./dom.js";
import { bytes, capitalized, count, counted, duration, isKnown, UNKNOWN } from "./format.js";
import { binlogLeft, snapshotProgress } from "./health.js";
import { card, empty, failure, figures, hint, row, table } from "./parts.js";
import { poll } from "./poll.js";
import { snapshotForm } from "./snapshot-form.js";

/**
 * @param {Record<string, any>} vitals
 * @returns {HTMLElement}
 */
function vitalFigures(vitals) {
  const age = vitals.checkpoint_age_seconds;
  const queue = isKnown(vitals.queue_use) ? `${count(vitals.queue_use * 100)}%` : UNKNOWN;
  return figures([
    ["Rows published", count(vitals.rows), bytes(vitals.bytes)],
    ["Backlog", bytes(vitals.lag_bytes), "of binlog"],
    ["Binlog left", binlogLeft(vitals), "for its offset"],
    ["Last checkpoint", duration(age), isKnown(age) ? "ago" : "none yet"],
    ["Queue", queue, "full"],
    ["Reconnects", count(vitals.reconnects), counted(vitals.skips ?? 0, "skipped event")],
  ]);
}

/**
 * @param {Record<string, any>} snapshot
 * @returns {HTMLElement}
 */
function snapshotCard(snapshot) {
  const place = `Table ${snapshot.table_number} of ${snapshot.table_count}: ${snapshot.table}`;
  const body = html("div", { class: "card-body" }, snapshotProgress(snapshot));
  return card(capitalized(snapshot.kind), hint(place), body);
}

/**
 * @param {Record<string, any>} vitals
 * @returns {HTMLElement}
 */
function busiestTables({ tables = [], table_count, rows }) {
  const line = (each) =>
    row(
      each.name,
      each.name || "All further tables",
      html("progress", { max: rows || 1, value: each.rows, "aria-label": "Share of the rows" }),
      count(each.rows),
      bytes(each.bytes),
    );
  if (tables.length === 0) {
    return card("Busiest tables", null, empty("No rows yet"));
  }
  const aside = hint(`${tables.length} of ${count(table_count)}, since it came to its worker`);
  const list = table(["Table", "Share", "Rows", "Size"], tables.map(line), "busiest");
  return card("Busiest tables", aside, list);
}

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function vitalsTab({ name, life }) {
  const charts = [chart(LAG), chart(THROUGHPUT)];
  const problem = html("div");
  const snapshot = html("div");
  const numbers = html("div");
  const busiest = html("div");
  const request = snapshotForm(name, life);
  const plots = charts.map((each) => each.element);
  const body = html(
    "div",
    { class: "stack" },
    snapshot,
    html("div", { class: "columns" }, plots),
    numbers,
    html("div", { class: "columns" }, busiest, request.element),
  );

  poll(life, {
    load: (signal) =>
      call("GET", connectorPath(name, "vitals"), { signal, timeoutMs: POLL_TIMEOUT_MS }),
    show(summary) {
      const vitals = summary.vitals ?? {};
      for (const each of charts) {
        each.show(summary.series);
      }
      patch(problem);
      patch(snapshot, vitals.snapshot && snapshotCard(vitals.snapshot));
      patch(numbers, vitalFigures(vitals));
      patch(busiest, busiestTables(vitals));
      request.suggest((vitals.tables ?? []).map((each) => each.name));
      body.classList.remove("stale");
    },
    fail(error) {
      patch(problem, failure("These figures are not live", error));
      body.classList.add("stale");
    },
  });
  return html("div", { class: "stack" }, problem, body);
}
