// Loads data once or again and again, and drops the replies that come too late to matter.

const POLL_INTERVAL_MS = 2000;

/**
 * @template T
 * @typedef {object} Source
 * @property {(signal: AbortSignal) => Promise<T>} load
 * @property {(data: T) => void} show
 * @property {(error: Error) => void} fail
 */

/**
 * @template T
 * @param {AbortSignal} life Ends it for good.
 * @param {Source<T>} source
 * @returns {{start: () => Promise<void>, cancel: () => void}} A start cancels the one before.
 */
export function loader(life, { load, show, fail }) {
  let attempt = new AbortController();
  const cancel = () => attempt.abort();
  async function start() {
    cancel();
    attempt = new AbortController();
    const signal = AbortSignal.any([life, attempt.signal]);
    await load(signal).then(
      (data) => signal.aborted || show(data),
      (error) => signal.aborted || fail(error),
    );
  }
  return { start, cancel };
}

/**
 * Loads now and after each interval, but not while the tab is hidden.
 * @template T
 * @param {AbortSignal} life
 * @param {Source<T>} source
 * @returns {() => Promise<void>} Loads at once.
 */
export function poll(life, source) {
  const { start } = loader(life, source);
  let timer;
  let turns = 0;
  async function refresh() {
    clearTimeout(timer);
    if (life.aborted || document.hidden) {
      return;
    }
    const turn = ++turns;
    try {
      await start();
    } finally {
      if (turn === turns) {
        timer = setTimeout(refresh, POLL_INTERVAL_MS);
      }
    }
  }
  document.addEventListener("visibilitychange", refresh, { signal: life });
  refresh();
  return refresh;
}
