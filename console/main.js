// The frame around the views: routing, the poll of /overview, and whether the figures are live.

import { call, door, forgetLogin, hasLogin, POLL_TIMEOUT_MS } from "./api.js";
import { html, patch } from "./dom.js";
import { capitalized, clock, moment } from "./format.js";
import { badge, notice, waiting } from "./parts.js";
import { poll } from "./poll.js";
import { currentRoute } from "./routes.js";
import { startTheme } from "./theme.js";
import { connectorView } from "./view-connector.js";
import { overviewView } from "./view-overview.js";
import { signInView } from "./view-sign-in.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(overview: Record<string, any>) => void} show After each poll and change of route.
 */

const [main, banner, pulse, footer, signOut, theme] = [
  "main",
  "banner",
  "pulse",
  "footer",
  "sign-out",
  "theme",
].map((id) => document.getElementById(id));

/** Lasts from a sign-in to the next sign-out. */
let visit = new AbortController();

/**
 * @param {HTMLElement} status
 * @param {boolean} isLive
 * @param {HTMLElement} [warning]
 */
function showLink(status, isLive, warning) {
  patch(pulse, status);
  patch(banner, warning);
  main.classList.toggle("stale", !isLive);
}

/** @param {Record<string, any>} overview */
function showWorker({ trouble, version, worker_id, now_ms }) {
  if (trouble) {
    const text = html("p", {}, `${capitalized(trouble)}. The figures below may be out of date.`);
    const warning = notice("warn", "This worker cannot run connectors", text);
    showLink(badge("warn", "Not ready"), false, warning);
  } else {
    showLink(badge("good", `Live · ${clock(now_ms)} UTC`), true);
  }
  patch(footer, `binwake ${version} · worker ${worker_id} · times are in UTC`);
}

/**
 * @param {Error} error
 * @param {Record<string, any> | null} last The last overview that came.
 */
function showSilence(error, last) {
  const age = last ? `The figures below are from ${moment(last.now_ms)}. ` : "";
  const text = html("p", {}, `${age}The console keeps trying.`);
  showLink(badge("bad", "Not live"), false, notice("bad", capitalized(error.message), text));
}

function startVisit() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  let overview = null;
  let page = null;

  function showPage() {
    if (!overview) {
      return;
    }
    const { name } = currentRoute();
    if (page?.name === name) {
      page.view.show(overview);
      return;
    }
    page?.life.abort();
    const life = new AbortController();
    const view =
      name === null
        ? overviewView()
        : connectorView(name, AbortSignal.any([signal, life.signal]), refresh);
    page = { name, life, view };
    main.replaceChildren(view.element);
    view.show(overview);
    // The link that led here is gone, and the keyboard goes on from the new heading.
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  const refresh = poll(signal, {
    load: (limit) => call("GET", "overview", { signal: limit, timeoutMs: POLL_TIMEOUT_MS }),
    show(latest) {
      overview = latest;
      showWorker(overview);
      showPage();
    },
    fail: (error) => showSilence(error, overview),
  });

  main.replaceChildren(waiting("Asking the worker…"));
  signOut.hidden = !hasLogin();
  addEventListener("hashchange", showPage, { signal });
  // A hidden tab is not polled, so on its return its figures are old until the next reply.
  const showWait = () => showLink(badge("idle", "Updating"), false);
  document.addEventListener("visibilitychange", showWait, { signal });
}

/** @param {boolean} wasRefused */
function askForLogin(wasRefused) {
  visit.abort();
  forgetLogin();
  signOut.hidden = true;
  showLink(badge("idle", "Signed out"), true);
  patch(footer);
  document.title = "Sign in · binwake";
  main.replaceChildren(signInView(wasRefused, startVisit));
  main.querySelector("input").focus();
}

/** @param {KeyboardEvent} event */
function jumpToFilter(event) {
  const filter = main.querySelector("input[type=search]");
  const isTyping = event.target.matches("input, select");
  if (event.key === "/" && filter && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    filter.focus();
  }
}

door.addEventListener("refused", () => visit.signal.aborted || askForLogin(hasLogin()));
signOut.onclick = () => askForLogin(false);
addEventListener("keydown", jumpToFilter);
startTheme(theme);
startVisit();
