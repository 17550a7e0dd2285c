// What a connector's summary means to whoever is on call.

import { html } from "./dom.js";
import { capitalized, compact, counted, duration, isKnown } from "./format.js";
import { badge, hint } from "./parts.js";

/** @typedef {Record<string, any>} Summary As in docs/openapi.yaml. */
/** @typedef {{tone: "bad" | "warn", title: string, detail: string}} Concern */

const LAG_SECONDS_MAX = 60;
const BINLOG_SECONDS_MIN = 6 * 3600;
const TONES = {
  streaming: "good",
  starting: "busy",
  snapshotting: "busy",
  reconnecting: "warn",
  unassigned: "warn",
  stuck: "bad",
  failed: "bad",
};

/**
 * @param {Summary} connector
 * @returns {HTMLElement}
 */
export function healthBadge({ health }) {
  return badge(TONES[health] ?? "idle", capitalized(health));
}

/**
 * @param {Summary} connector
 * @returns {Concern[]}
 */
export function concernsOf({ health, is_well, detail, vitals, file_problem }) {
  const concerns = [];
  const add = (tone, title, text) => concerns.push({ tone, title, detail: text });
  if (!is_well && health !== "starting") {
    add(TONES[health] ?? "warn", capitalized(health), detail);
  }
  // A file that has never been usable fails with its problem, which then shows above.
  if (file_problem && file_problem !== detail) {
    add("warn", "File not applied", `The pipeline's file has a problem: ${file_problem}`);
  }
  const isBehind = vitals?.lag_seconds >= LAG_SECONDS_MAX;
  const left = vitals?.binlog_seconds_left;
  if (isBehind && isKnown(left) && left < BINLOG_SECONDS_MIN) {
    const when = left > 0 ? `in ${duration(left)}` : "at any time";
    add("bad", "Binlog is running out", `The server may purge the log that it needs ${when}.`);
  }
  if (isBehind && health === "streaming") {
    add("warn", "Behind", `Its oldest unpublished change is ${duration(vitals.lag_seconds)} old.`);
  }
  if (vitals?.skips > 0) {
    add("warn", "Skipped events", `It has passed over ${counted(vitals.skips, "event")}.`);
  }
  return concerns;
}

/**
 * @param {Record<string, any> | null} vitals
 * @returns {string}
 */
export function binlogLeft(vitals) {
  return vitals?.binlog_is_kept_for_ever ? "No expiry" : duration(vitals?.binlog_seconds_left);
}

/**
 * @param {Summary} connector
 * @returns {string}
 */
export function sourceOf({ hostname, port }) {
  return [hostname, port].filter(Boolean).join(":");
}

/**
 * @param {Record<string, any>} snapshot
 * @returns {HTMLElement}
 */
export function snapshotProgress({ kind, rows, estimated_rows, seconds_left }) {
  // The server's estimate may be too low, and a running snapshot must not look finished.
  const percent = estimated_rows ? Math.min(Math.floor((rows / estimated_rows) * 100), 99) : null;
  const facts = [
    percent === null && `${counted(rows, "row")} so far`,
    percent !== null && `${percent}% of about ${compact(estimated_rows)} rows`,
    isKnown(seconds_left) && `${duration(Math.ceil(seconds_left))} left`,
  ];
  return html(
    "div",
    { class: "progress" },
    html("progress", { max: 100, value: percent, "aria-label": capitalized(kind) }),
    hint(facts.filter(Boolean).join(" · ")),
  );
}
