// Asks for a table's snapshot, and follows that request to its end.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { counted } from "./format.js";
import { card, failure, field, form, hint, input, notice } from "./parts.js";
import { poll } from "./poll.js";

const STATES = {
  waiting: { tone: "busy", title: "The snapshot waits for the connector" },
  running: { tone: "busy", title: "The snapshot is running" },
  paused: { tone: "idle", title: "The snapshot is paused" },
  done: { tone: "good", title: "The snapshot is done", isOver: true },
  stopped: { tone: "idle", title: "The snapshot was given up", isOver: true },
  failed: { tone: "bad", title: "The snapshot has failed", isOver: true },
};

/**
 * @param {string} name
 * @param {AbortSignal} life
 * @returns {{element: HTMLElement, suggest: (tables: string[]) => void}}
 */
export function snapshotForm(name, life) {
  const known = html("datalist", { id: "known-tables" });
  const table = input({ required: true, list: known.id, placeholder: "database.table" });
  const where = input({ placeholder: "id > 1000" });
  const outcome = html("div", { role: "status" });
  let watch = new AbortController();
  let isAsking = false;

  /** @param {{id: string, tables: string[]}} request */
  function follow({ id, tables }) {
    const path = connectorPath(name, `snapshot/${encodeURIComponent(id)}`);
    poll(AbortSignal.any([life, watch.signal]), {
      load: (signal) => call("GET", path, { signal }),
      show({ state, rows, problem }) {
        const { tone, title, isOver } = STATES[state] ?? STATES.running;
        const facts = [tables.join(", "), isOver && counted(rows, "row"), problem];
        patch(outcome, notice(tone, title, html("p", {}, facts.filter(Boolean).join(" · "))));
        if (isOver) {
          watch.abort();
        }
      },
      fail: (error) => patch(outcome, failure("Could not follow the snapshot", error)),
    });
  }

  async function ask() {
    if (isAsking) {
      return;
    }
    isAsking = true;
    watch.abort();
    watch = new AbortController();
    patch(outcome, notice("busy", "Asking for the snapshot"));
    const body = { tables: [table.value.trim()], where: where.value.trim() || undefined };
    try {
      follow(await call("POST", connectorPath(name, "snapshot"), { body }));
    } catch (error) {
      patch(outcome, failure("Could not ask for the snapshot", error));
    }
    isAsking = false;
  }

  const controls = html(
    "div",
    { class: "controls" },
    field("Table", table),
    field("Where (optional)", where),
    html("button", {}, "Take snapshot"),
  );
  const about = hint("Publishes a table's rows again, beside the stream. * stands for any text.");
  return {
    element: card(
      "Snapshot a table",
      null,
      form("card-body", ask, about, controls, outcome),
      known,
    ),
    suggest(tables) {
      const option = (value) => html("option", { value });
      patch(known, tables.toSorted().map(option));
    },
  };
}
