// The findings of `binwake doctor`, worst first.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { counted } from "./format.js";
import { badge, card, failure, hint, waiting } from "./parts.js";
import { loader } from "./poll.js";

const VERDICTS = new Map([
  ["fail", { tone: "bad", word: "Fail" }],
  ["warn", { tone: "warn", word: "Warning" }],
  ["unknown", { tone: "idle", word: "Unknown" }],
  ["ok", { tone: "good", word: "OK" }],
]);

/**
 * @param {{check: string, verdict: string, finding: string, fix: string | null}} check
 * @returns {HTMLElement}
 */
function checkItem({ check, verdict, finding, fix }) {
  const { tone, word } = VERDICTS.get(verdict);
  const advice = fix && html("p", { class: "fix" }, html("strong", {}, "Fix: "), fix);
  return html(
    "li",
    {},
    badge(tone, word),
    html("strong", {}, check),
    html("div", {}, html("p", {}, finding), advice),
  );
}

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function doctorTab({ name, life }) {
  const tally = html("div", { role: "status" });
  const body = html("div");
  const checks = loader(life, {
    load(signal) {
      patch(tally);
      patch(body, waiting("Checking MySQL and Kafka…"));
      return call("GET", connectorPath(name, "doctor"), { signal });
    },
    show(reply) {
      const groups = Map.groupBy(reply.checks, (check) => check.verdict);
      const sorted = [...VERDICTS.keys()].flatMap((verdict) => groups.get(verdict) ?? []);
      const passed = groups.get("ok")?.length ?? 0;
      patch(tally, hint(`${passed} of ${counted(sorted.length, "check")} passed`));
      patch(body, html("ul", { class: "checks" }, sorted.map(checkItem)));
    },
    fail: (error) => patch(body, failure("Could not run the checks", error)),
  });
  checks.start();
  const again = html("button", { type: "button", onclick: checks.start }, "Check again");
  return card("Doctor", html("div", { class: "actions" }, tally, again), body);
}
