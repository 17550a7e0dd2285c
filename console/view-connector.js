// One connector's page: its state, what can be done to it, and the tabs.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { capitalized } from "./format.js";
import { concernsOf, healthBadge, sourceOf } from "./health.js";
import { icon } from "./icons.js";
import { empty, failure, hint, notice } from "./parts.js";
import { connectorLink, currentRoute } from "./routes.js";
import { configTab } from "./tab-config.js";
import { doctorTab } from "./tab-doctor.js";
import { historyTab } from "./tab-history.js";
import { rewindTab } from "./tab-rewind.js";
import { sampleTab } from "./tab-sample.js";
import { vitalsTab } from "./tab-vitals.js";

/** @typedef {import("./health.js").Summary} Summary */
/**
 * @typedef {object} TabContext
 * @property {string} name The connector's.
 * @property {AbortSignal} life Ends when the tab is left.
 * @property {boolean} allowsSample
 */

const TABS = [
  { id: "", label: "Overview", make: vitalsTab },
  { id: "doctor", label: "Doctor", make: doctorTab },
  { id: "history", label: "Schema history", make: historyTab },
  { id: "sample", label: "Live sample", make: sampleTab, needsRecords: true },
  { id: "config", label: "Config", make: configTab },
  { id: "rewind", label: "Rewind", make: rewindTab, needsRecords: true },
];

/**
 * @param {Summary} connector
 * @returns {import("./dom.js").Child}
 */
function concernNotices(connector) {
  if (connector.health === "unsupported") {
    return notice("idle", "Not run by binwake", html("p", {}, capitalized(connector.detail)));
  }
  return concernsOf(connector).map(({ tone, title, detail }) =>
    notice(tone, title, html("p", {}, capitalized(detail))),
  );
}

/**
 * @param {Summary} connector
 * @returns {string}
 */
function whereabouts(connector) {
  const facts = [
    ["Source", sourceOf(connector)],
    ["Topic prefix", connector.topic_prefix],
    ["Pipeline to", connector.destination],
    ["File", connector.file],
    ["Worker", connector.worker_id],
  ];
  return facts
    .filter(([, value]) => value)
    .map((fact) => fact.join(" "))
    .join(" · ");
}

/**
 * @param {string} health
 * @param {(action: string) => void} act
 * @returns {HTMLElement[]}
 */
function actionButtons(health, act) {
  // A button that is really disabled would drop the focus as the state changes under it.
  const button = (action, isOff) =>
    html(
      "button",
      { type: "button", "aria-disabled": isOff && "true", onclick: () => isOff || act(action) },
      icon(action),
      capitalized(action),
    );
  const isStopped = health === "stopped";
  return [
    button(isStopped || health === "paused" ? "resume" : "pause", false),
    button("stop", isStopped),
    button("restart", isStopped),
  ];
}

/**
 * @param {string} name
 * @param {AbortSignal} life
 * @param {() => void} refresh Polls the overview at once.
 * @returns {import("./main.js").View}
 */
export function connectorView(name, life, refresh) {
  const state = html("span", { role: "status" });
  const facts = hint();
  const actions = html("div", { class: "actions" });
  const outcome = html("div", { role: "status" });
  const concerns = html("div", { class: "stack" });
  const tabs = html("nav", { class: "tabs", "aria-label": "Views of the connector" });
  const panel = html("div");
  let open = null;

  /** @param {string} action */
  async function act(action) {
    patch(outcome);
    try {
      await call(action === "restart" ? "POST" : "PUT", connectorPath(name, action));
      // The others show in the state, but a restart may be over between two polls.
      if (action === "restart") {
        patch(outcome, notice("good", "The worker was asked to restart it"));
        setTimeout(() => outcome.querySelector(".good")?.remove(), 8000);
      }
    } catch (error) {
      patch(outcome, failure(`Could not ${action} it`, error));
    }
    refresh();
  }

  /**
   * @param {typeof TABS[number] | undefined} tab None if the connector is gone.
   * @param {boolean} allowsSample
   */
  function openTab(tab, allowsSample) {
    if (open && open.tab === tab && open.allowsSample === allowsSample) {
      return;
    }
    open?.life.abort();
    open = { tab, allowsSample, life: new AbortController() };
    const context = { name, allowsSample, life: AbortSignal.any([life, open.life.signal]) };
    const gone = () => empty("There is no such connector", hint("It may have been deleted."));
    panel.replaceChildren(tab ? tab.make(context) : gone());
  }

  /** @param {Record<string, any>} overview */
  function show(overview) {
    const connector = overview.connectors.find((each) => each.name === name);
    const isRun = connector && connector.health !== "unsupported";
    const offered = TABS.filter((tab) =>
      isRun
        ? !tab.needsRecords || connector.destination !== "replica"
        : connector && tab.id === "config",
    );
    const chosen = offered.find((tab) => tab.id === currentRoute().tab) ?? offered[0];
    const link = (tab) =>
      html(
        "a",
        { href: connectorLink(name, tab.id), "aria-current": tab === chosen && "page" },
        tab.label,
      );
    document.title = [name, chosen?.label, "binwake"].filter(Boolean).join(" · ");
    patch(state, connector && healthBadge(connector));
    patch(facts, connector && whereabouts(connector));
    patch(actions, isRun && actionButtons(connector.health, act));
    patch(concerns, connector && concernNotices(connector));
    patch(tabs, offered.map(link));
    openTab(chosen, overview.allows_sample);
  }

  const back = html("a", { class: "back", href: "#/" }, "All connectors");
  const title = html("div", { class: "title" }, html("h1", { tabindex: -1 }, name), state);
  const head = html("div", { class: "page-head" }, html("div", {}, back, title, facts), actions);
  return { element: html("div", { class: "stack" }, head, outcome, concerns, tabs, panel), show };
}
