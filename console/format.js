// Numbers and times as text. Every time is in UTC.

export const UNKNOWN = "–";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const TIME_UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

/** @typedef {number | null | undefined} Amount */

/**
 * @param {Amount} value
 * @returns {value is number}
 */
export function isKnown(value) {
  return Number.isFinite(value);
}

/**
 * @param {Amount} value
 * @returns {string} As "12,345".
 */
export function count(value) {
  return isKnown(value) ? WHOLE.format(value) : UNKNOWN;
}

/**
 * @param {number} value
 * @param {string} noun
 * @returns {string} As "1 row" or "2 rows".
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * @param {Amount} value
 * @returns {string} As "12.3K".
 */
export function compact(value) {
  return isKnown(value) ? SHORT.format(Math.round(value * 10) / 10) : UNKNOWN;
}

/**
 * @param {Amount} value
 * @returns {string} As "1.5 MiB".
 */
export function bytes(value) {
  if (!isKnown(value)) {
    return UNKNOWN;
  }
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  const scaled = value / 1024 ** power;
  return `${scaled.toFixed(power === 0 || scaled >= 100 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

/**
 * @param {Amount} seconds
 * @returns {string} In at most two units, as "250 ms" or "3 h 20 min".
 */
export function duration(seconds) {
  if (!isKnown(seconds)) {
    return UNKNOWN;
  }
  if (seconds > 0 && seconds < 0.9995) {
    return `${Math.round(seconds * 1000)} ms`;
  }
  if (seconds < 10) {
    return `${Math.round(seconds * 10) / 10} s`;
  }
  const whole = Math.round(seconds);
  const first = TIME_UNITS.findIndex(([, size]) => whole >= size);
  const [unit, size] = TIME_UNITS[first];
  const [nextUnit, nextSize] = TIME_UNITS[first + 1] ?? [];
  const rest = Math.floor((whole % size) / nextSize);
  return `${Math.floor(whole / size)} ${unit}${rest ? ` ${rest} ${nextUnit}` : ""}`;
}

/**
 * @param {number | string} time Epoch milliseconds, or ISO 8601.
 * @returns {string} As "09:30:00".
 */
export function clock(time) {
  return new Date(time).toISOString().slice(11, 19);
}

/**
 * @param {number | string} time
 * @returns {string} As "2030-01-02 09:30:00 UTC", which the API also takes as a point.
 */
export function moment(time) {
  return `${new Date(time).toISOString().slice(0, 10)} ${clock(time)} UTC`;
}

/**
 * @param {string} text
 * @returns {string} Unchanged if it starts with a key or a name, such as snapshot.mode.
 */
export function capitalized(text) {
  return text.replace(/^[a-z](?=[a-z]*( |$))/, (letter) => letter.toUpperCase());
}
