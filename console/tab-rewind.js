// Moves a connector's offset: choose a point, look at the preview, confirm.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { counted } from "./format.js";
import { card, failure, field, form, hint, input, notice, waiting } from "./parts.js";
import { loader } from "./poll.js";
import { previewCard } from "./rewind-preview.js";
import { connectorLink } from "./routes.js";
import { timeline } from "./timeline.js";

const POINT_FORMS =
  "A time (in UTC, unless it names a zone), 15m ago, earliest, now, FILE:POS or a GTID set.";

/**
 * @param {string} name
 * @param {import("./rewind-preview.js").Move} move
 * @returns {HTMLElement}
 */
function doneNotice(name, { to, transactions, is_backward, warnings }) {
  const verb = is_backward ? "replays" : "has skipped";
  const amount = transactions > 0 && `It ${verb} ${counted(transactions, "transaction")}. `;
  const link = html("a", { href: connectorLink(name) }, "Watch its lag");
  const notes = warnings.map((text) => html("p", {}, `Warning: ${text}`));
  return notice("good", `Moved to ${to.point}`, html("p", {}, amount, link), notes);
}

/**
 * @param {Error & {status?: number}} error
 * @returns {HTMLElement}
 */
function moveFailure(error) {
  if (error.status !== 0) {
    return failure("The move has failed", error);
  }
  const advice =
    "It may have been made. Check the connector's state and offset before you repeat it.";
  return notice("warn", "No answer came for the move", html("p", {}, advice));
}

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function rewindTab({ name, life }) {
  const path = connectorPath(name, "rewind");
  const logState = html("div", {}, waiting("Reading the binlog's files…"));
  const result = html("div", { class: "result", tabindex: -1 });
  const point = input({ required: true, placeholder: "15m ago", "aria-describedby": "forms" });
  const line = timeline((picked) => {
    point.value = picked;
    voidPreview();
  });

  const binlog = loader(life, {
    load: (signal) => call("GET", connectorPath(name, "binlog"), { signal }),
    show(reply) {
      patch(logState);
      line.show(reply);
    },
    fail: (error) => patch(logState, failure("Could not read the binlog", error)),
  });

  const preview = loader(life, {
    load(signal) {
      result.replaceChildren(waiting("Reading the binlog between the two places…"));
      const body = { to: point.value, timezone: "UTC", dry_run: true };
      return call("POST", path, { body, signal });
    },
    show(move) {
      line.mark(move.to.time ? Date.parse(move.to.time) : Number.POSITIVE_INFINITY);
      announce(previewCard(name, move, (allowSkip) => carryOut(move, allowSkip), cancel));
      binlog.start();
    },
    fail: (error) => announce(failure("It cannot be moved there", error)),
  });

  /** @param {HTMLElement} content Gets the focus, but never its button: Enter twice must not act. */
  function announce(content) {
    result.replaceChildren(content);
    result.focus();
  }

  function voidPreview() {
    preview.cancel();
    result.replaceChildren();
  }

  function cancel() {
    voidPreview();
    point.focus();
  }

  /**
   * @param {import("./rewind-preview.js").Move} move
   * @param {boolean} allowSkip
   */
  async function carryOut(move, allowSkip) {
    announce(waiting("Stopping the connector and moving its offset…"));
    chooser.disabled = true;
    try {
      // The previewed place, and not the typed point: "15m ago" has moved on since.
      const body = { to: move.to.point, allow_skip: allowSkip };
      announce(doneNotice(name, await call("POST", path, { body })));
    } catch (error) {
      announce(moveFailure(error));
    }
    chooser.disabled = false;
    line.mark(null);
    binlog.start();
  }

  point.oninput = () => {
    line.mark(null);
    voidPreview();
  };
  const controls = form(
    "controls",
    preview.start,
    field("Point", point),
    html("button", { class: "primary" }, "Preview"),
  );
  const forms = html("p", { id: "forms", class: "hint" }, POINT_FORMS);
  const chooser = html("fieldset", { class: "card-body" }, line.element, controls, forms);
  const about = hint("Choose a point. Nothing changes until you confirm its preview.");
  binlog.start();
  return html("div", { class: "stack" }, card("Retained binlog", about, logState, chooser), result);
}
