// A connector's latest records, if the worker allows it.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { card, empty, failure, hint, options, waiting } from "./parts.js";
import { poll } from "./poll.js";
import { recordItem } from "./record.js";

/** @returns {HTMLElement} */
function sampleIsOff() {
  const advice = empty(
    "The live sample is off",
    hint("It shows your data to all who can open this console."),
    hint("To allow that, add this line to the worker's file and restart the worker."),
    html("pre", {}, "rest.sample.enable=true"),
  );
  return card("Live sample", null, advice);
}

/**
 * @param {HTMLElement} list
 * @returns {boolean} Whether new records would push away one that is being read.
 */
function isBeingRead(list) {
  const selection = getSelection();
  const hasSelection = !selection.isCollapsed && list.contains(selection.anchorNode);
  return hasSelection || list.querySelector("details[open], :focus-visible") !== null;
}

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function sampleTab({ name, life, allowsSample }) {
  if (!allowsSample) {
    return sampleIsOff();
  }
  const state = html("div", { role: "status" });
  const problem = html("div");
  const list = html("div", {}, waiting("Reading the latest records…"));
  const choice = html("select", { "aria-label": "Topic" }, options("All topics", []));

  const refresh = poll(life, {
    load: (signal) =>
      call("GET", connectorPath(name, "sample", { topic: choice.value }), { signal }),
    show({ topics, records }) {
      patch(problem);
      patch(choice, options("All topics", topics));
      if (isBeingRead(list)) {
        patch(state, hint("Held while you read a record"));
        return;
      }
      patch(state, hint("Newest first, times in UTC"));
      patch(list, records.length > 0 ? records.map(recordItem) : empty("No records yet"));
    },
    fail: (error) => patch(problem, failure("The sample is not live", error)),
  });
  choice.onchange = () => {
    patch(list, waiting("Reading the latest records…"));
    refresh();
  };
  return card("Live sample", html("div", { class: "actions" }, state, choice), problem, list);
}
