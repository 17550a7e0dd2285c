// A connector's config, to read. The worker has masked its secrets.

import { call, connectorPath } from "./api.js";
import { html, patch } from "./dom.js";
import { card, empty, failure, filterInput, hint, passes, row, table, waiting } from "./parts.js";
import { loader } from "./poll.js";

/**
 * @param {import("./view-connector.js").TabContext} context
 * @returns {HTMLElement}
 */
export function configTab({ name, life }) {
  let settings = null;
  const body = html("div", {}, waiting("Reading the config…"));
  const filter = filterInput("Filter settings", () => settings && showSettings());

  function showSettings() {
    const rows = settings
      .filter(([key, value]) => passes(filter, key, value))
      .map(([key, value]) => row(key, key, value));
    const list = table(["Key", "Value"], rows, "settings");
    patch(body, rows.length > 0 ? list : empty("No setting matches"));
  }

  loader(life, {
    load: (signal) => call("GET", connectorPath(name, "config"), { signal }),
    show(config) {
      const keys = Object.keys(config).sort();
      settings = keys.map((key) => [key, String(config[key])]);
      showSettings();
    },
    fail: (error) => patch(body, failure("Could not read the config", error)),
  }).start();
  const about = hint("Read-only, with secrets masked");
  return card("Config", html("div", { class: "actions" }, about, filter), body);
}
