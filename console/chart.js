// Line charts of a connector's series. They are drawn in percent, so they fit any width.

import { html, patch, svg } from "./dom.js";
import { bytes, clock, compact, duration, isKnown, UNKNOWN } from "./format.js";
import { card } from "./parts.js";
import { percentOf, roundStep, roundTimeStep, timeAxis } from "./scale.js";

/** @typedef {Record<string, number | null>} Point An item of a summary's `series`. */
/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {string} member The member of a point that is drawn.
 * @property {number} leastTop So that noise does not look like a peak.
 * @property {(least: number) => number} step
 * @property {(value: number) => string} label
 * @property {(point: Point) => string} read
 */

/** @type {Measure} */
export const LAG = {
  title: "Lag",
  member: "lag_seconds",
  leastTop: 1,
  step: roundTimeStep,
  label: duration,
  read: (point) => duration(point.lag_seconds),
};

/** @type {Measure} */
export const THROUGHPUT = {
  title: "Throughput",
  member: "rows_per_second",
  leastTop: 4,
  step: roundStep,
  label: compact,
  read: (point) => `${compact(point.rows_per_second)} rows/s · ${bytes(point.bytes_per_second)}/s`,
};

// Points come every 3 s. A longer silence is drawn as a gap, not as a line that was never measured.
const GAP_MS = 15000;

/**
 * @param {Point[]} series
 * @param {Measure} measure
 * @returns {number}
 */
function peakOf(series, measure) {
  return Math.max(measure.leastTop, ...series.map((point) => point[measure.member] ?? 0));
}

/**
 * @param {Point[]} series
 * @param {Measure} measure
 * @param {number} top The value at the upper edge.
 * @returns {SVGElement}
 */
function curve(series, { member }, top) {
  const runs = [];
  series.forEach((point, index) => {
    if (!isKnown(point[member])) {
      return;
    }
    const before = series[index - 1];
    if (!isKnown(before?.[member]) || point.time_ms - before.time_ms > GAP_MS) {
      runs.push([]);
    }
    const x = percentOf(point.time_ms, series[0].time_ms, series.at(-1).time_ms);
    runs.at(-1).push([x, percentOf(point[member], top, 0)]);
  });
  const line = (run) => `M${run.join(" ")}h0`;
  const area = (run) => `${line(run)}V100H${run[0][0]}z`;
  return svg(
    "svg",
    { class: `curve ${member}`, viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("path", { class: "area", d: runs.map(area).join("") }),
    svg("path", { class: "line", d: runs.map(line).join("") }),
  );
}

/**
 * @param {Point[]} series
 * @param {Measure} measure
 * @returns {HTMLElement} A small chart with no axes, to stand beside the latest value.
 */
export function sparkline(series, measure) {
  const drawing = curve(series, measure, peakOf(series, measure));
  return html("span", { class: "sparkline", "aria-hidden": "true" }, drawing);
}

/**
 * @param {Measure} measure
 * @param {number} step
 * @param {number} steps
 * @returns {SVGElement}
 */
function valueAxis(measure, step, steps) {
  const marks = Array.from({ length: steps + 1 }, (_, index) => {
    const y = `${percentOf(index, steps, 0)}%`;
    return [
      svg("line", { x1: 0, x2: "100%", y1: y, y2: y }),
      svg("text", { x: -8, y, dy: 4 }, measure.label(index * step)),
    ];
  });
  return svg("g", { class: "y-axis" }, marks);
}

/**
 * A chart with axes. Its readout follows the pointer or the arrow keys.
 * @param {Measure} measure
 * @returns {{element: HTMLElement, show: (series: Point[]) => void}}
 */
export function chart(measure) {
  let series = [];
  // A time and not an index, since the series moves on. Null follows the latest point.
  let chosenTime = null;

  const readout = html("p", { class: "readout" });
  const drawing = svg("svg", { "aria-hidden": "true" });
  const plot = html(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "slider",
      "aria-label": `${measure.title} over time`,
      "aria-valuemin": 0,
      onkeydown: followKey,
      onpointermove: followPointer,
      onpointerleave: () => choose(null),
      onblur: () => choose(null),
    },
    drawing,
  );

  /** @returns {number} */
  function chosenIndex() {
    const index = series.findIndex((point) => point.time_ms >= chosenTime);
    return chosenTime === null || index < 0 ? series.length - 1 : index;
  }

  /** @param {number | null} time */
  function choose(time) {
    chosenTime = time;
    draw();
  }

  /** @param {KeyboardEvent} event */
  function followKey(event) {
    const at = chosenIndex();
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: series.length };
    if (event.key in moves && !event.altKey) {
      event.preventDefault();
      choose(series[Math.max(moves[event.key], 0)]?.time_ms ?? null);
    }
  }

  /** @param {PointerEvent} event */
  function followPointer(event) {
    const { left, right } = drawing.getBoundingClientRect();
    if (series.length > 0) {
      const part = percentOf(event.clientX, left, right) / 100;
      choose(series[Math.round(part * (series.length - 1))].time_ms);
    }
  }

  function draw() {
    const point = series[chosenIndex()];
    const value = point ? measure.read(point) : UNKNOWN;
    const when = point ? `at ${clock(point.time_ms)} UTC` : "no figures yet";
    patch(readout, html("strong", {}, value), " ", when);
    plot.ariaValueMax = Math.max(series.length - 1, 0);
    plot.ariaValueNow = Math.max(chosenIndex(), 0);
    plot.ariaValueText = `${value} ${when}`;

    const peak = peakOf(series, measure);
    const step = measure.step(peak / 4);
    const steps = Math.ceil(peak / step);
    patch(drawing, valueAxis(measure, step, steps), point && marks(point, step * steps));
  }

  /**
   * @param {Point} point The chosen one.
   * @param {number} top
   * @returns {import("./dom.js").Child}
   */
  function marks(point, top) {
    const [from, to] = [series[0].time_ms, series.at(-1).time_ms];
    const x = `${percentOf(point.time_ms, from, to)}%`;
    const value = point[measure.member];
    const y = `${percentOf(value, top, 0)}%`;
    return [
      timeAxis(from, to),
      curve(series, measure, top),
      chosenTime !== null && svg("line", { class: "cursor", x1: x, x2: x, y1: 0, y2: "100%" }),
      isKnown(value) && svg("circle", { class: `dot ${measure.member}`, cx: x, cy: y, r: 4 }),
    ];
  }

  draw();
  return {
    element: card(measure.title, readout, plot),
    show(latest) {
      series = latest;
      draw();
    },
  };
}
