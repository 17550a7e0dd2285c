// The first page: what needs attention, every connector, and the workers.

import { LAG, sparkline, THROUGHPUT } from "./chart.js";
import { html, patch } from "./dom.js";
import { bytes, capitalized, compact, count, counted, duration, isKnown } from "./format.js";
import { binlogLeft, concernsOf, healthBadge, snapshotProgress, sourceOf } from "./health.js";
import { badge, card, empty, figures, filterInput, hint, passes, row, table } from "./parts.js";
import { connectorLink } from "./routes.js";

/** @typedef {import("./health.js").Summary} Summary */

const HEADINGS = ["Connector", "State", "Lag", "Rows/s", "Binlog left", "Worker"];

/**
 * @param {Summary[]} connectors
 * @returns {HTMLElement | false}
 */
function attention(connectors) {
  const concerns = connectors
    .flatMap((each) => concernsOf(each).map((concern) => ({ name: each.name, ...concern })))
    .sort((a, b) => (b.tone === "bad") - (a.tone === "bad"));
  const item = ({ name, tone, title, detail }) =>
    html(
      "li",
      { "data-key": `${title} ${name}` },
      html("a", { href: connectorLink(name) }, name),
      badge(tone, title),
      html("p", {}, capitalized(detail)),
    );
  const list = html("ul", { class: "concerns" }, concerns.map(item));
  return concerns.length > 0 && card("Needs attention", null, list);
}

/**
 * @param {Summary[]} connectors
 * @returns {HTMLElement}
 */
function totals(connectors) {
  const sum = (member) => connectors.reduce((all, each) => all + (each.vitals?.[member] ?? 0), 0);
  const ranked = (member) =>
    connectors
      .filter((each) => isKnown(each.vitals?.[member]))
      .sort((a, b) => a.vitals[member] - b.vitals[member]);
  const slowest = ranked("lag_seconds").at(-1);
  const lag = slowest?.vitals.lag_seconds;
  const tightest = ranked("binlog_seconds_left")[0];
  const forEver = connectors.find((each) => each.vitals?.binlog_is_kept_for_ever);
  const states = [...Map.groupBy(connectors, (each) => each.health)]
    .map(([health, group]) => `${group.length} ${health}`)
    .join(", ");
  const throughput = `${compact(sum("rows_per_second"))} rows/s`;
  return figures([
    ["Connectors", count(connectors.length), states],
    ["Throughput", throughput, `${bytes(sum("bytes_per_second"))}/s`],
    ["Highest lag", duration(lag), lag > 0 && slowest.name],
    ["Least binlog left", binlogLeft((tightest ?? forEver)?.vitals), tightest?.name],
  ]);
}

/**
 * @param {Summary} connector
 * @returns {HTMLElement}
 */
function connectorRow(connector) {
  const { name, vitals, series } = connector;
  const trend = (text, measure) =>
    html("div", { class: "trend" }, html("span", {}, text), sparkline(series, measure));
  const line = row(
    name,
    [html("a", { href: connectorLink(name) }, name), hint(sourceOf(connector))],
    [healthBadge(connector), vitals?.snapshot && snapshotProgress(vitals.snapshot)],
    trend(duration(vitals?.lag_seconds), LAG),
    trend(compact(vitals?.rows_per_second), THROUGHPUT),
    binlogLeft(vitals),
    connector.worker_id ?? "None",
  );
  // A narrow screen has no row of headings, so each cell shows its own.
  for (const cell of line.cells) {
    cell.dataset.label = HEADINGS[cell.cellIndex];
  }
  return line;
}

/** @returns {HTMLElement} */
function firstSteps() {
  const command = [
    `curl ${new URL("../connectors", location.href)} \\`,
    "  -H 'Content-Type: application/json' -d @connector.json",
  ];
  return empty(
    "No connectors yet",
    hint("Post a Debezium connector's config, as you would to Kafka Connect. It appears here."),
    html("pre", {}, command.join("\n")),
    hint("Or post a pipeline file to /pipelines, or start the worker with --pipelines DIR."),
  );
}

/**
 * @param {Record<string, any>} overview
 * @returns {HTMLElement}
 */
function workersCard({ workers, worker_id, group }) {
  const item = ({ id, connectors }) =>
    html(
      "li",
      { "data-key": id },
      html("strong", {}, id),
      hint(counted(connectors, "connector"), id === worker_id && " · serves this page"),
    );
  const cluster = hint(group === null ? "On its own, with no cluster" : `Group ${group}`);
  const list = html("ul", { class: "workers" }, workers.map(item));
  return card("Workers", cluster, workers.length > 0 ? list : empty("No worker reports"));
}

/** @returns {import("./main.js").View} */
export function overviewView() {
  let connectors = [];
  const top = html("div", { class: "stack" });
  const list = html("div");
  const bottom = html("div");
  const filter = filterInput("Filter connectors", showList);

  function showList() {
    const shown = connectors.filter((each) =>
      passes(filter, each.name, each.health, sourceOf(each), each.worker_id),
    );
    if (connectors.length === 0) {
      patch(list, firstSteps());
    } else if (shown.length === 0) {
      patch(list, empty("No connector matches", hint("Try a name, state, host or worker.")));
    } else {
      patch(list, table(HEADINGS, shown.map(connectorRow), "connectors"));
    }
  }

  return {
    element: html(
      "div",
      { class: "stack" },
      html("h1", { tabindex: -1 }, "Overview"),
      top,
      card("Connectors", filter, list),
      bottom,
    ),
    show(overview) {
      connectors = overview.connectors;
      const troubled = connectors.filter((each) => concernsOf(each).length > 0).length;
      document.title = `${troubled ? `(${troubled}) ` : ""}Overview · binwake`;
      patch(top, attention(connectors), connectors.length > 0 && totals(connectors));
      showList();
      patch(bottom, workersCard(overview));
    },
  };
}
