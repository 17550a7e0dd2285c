// Round steps for the axes.

import { svg } from "./dom.js";
import { clock, moment } from "./format.js";

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];

/**
 * @param {number} least
 * @returns {number} 1, 2 or 5 times a power of ten.
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

/**
 * @param {number} least In seconds.
 * @returns {number} A round time, in seconds.
 */
export function roundTimeStep(least) {
  if (least < 1) {
    return roundStep(least);
  }
  return TIME_STEPS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
}

/**
 * @param {number} value
 * @param {number} from
 * @param {number} to
 * @returns {number} From 0 to 100.
 */
export function percentOf(value, from, to) {
  const part = Math.min(Math.max((value - from) / (to - from || 1), 0), 1);
  return Math.round(part * 10000) / 100;
}

/**
 * @param {number} from In epoch milliseconds.
 * @param {number} to
 * @returns {SVGElement} Labels under the drawing that holds it.
 */
export function timeAxis(from, to) {
  const seconds = roundTimeStep(Math.max((to - from) / 1000 / 5, 1));
  const step = seconds * 1000;
  const labels = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    let text = clock(time).slice(0, seconds < MINUTE ? 8 : 5);
    if (seconds >= 6 * HOUR) {
      text = moment(time).slice(5, seconds < DAY ? 16 : 10);
    }
    labels.push(svg("text", { x: `${percentOf(time, from, to)}%`, y: "100%", dy: 18 }, text));
  }
  return svg("g", { class: "x-axis" }, labels);
}
