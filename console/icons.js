// Line icons on a grid of 16. Each tone has its own shape, so that colour is never the only sign.

import { svg } from "./dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";
const PATHS = {
  good: `${RING} M5.4 8.2l1.8 1.8 3.4-3.8`,
  busy: `${RING} M8 4.8V8l2.2 1.4`,
  idle: `${RING} M5.5 8h5`,
  warn: "M8 2l6.5 11.5h-13z M8 6.6v3 M8 11.6v.1",
  bad: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4z M6 6l4 4 M10 6l-4 4",
  pause: "M5.5 3.5v9 M10.5 3.5v9",
  resume: "M4.5 3l8 5-8 5z",
  stop: "M4 4h8v8H4z",
  restart: "M13 8a5 5 0 1 1-1.8-3.85 M12 1.8v3H9",
  sun: `M8 5.3a2.7 2.7 0 1 0 0 5.4a2.7 2.7 0 0 0 0-5.4z M8 1.5v1 M8 13.5v1 M1.5 8h1 M13.5 8h1
    M3.4 3.4l.7.7 M11.9 11.9l.7.7 M3.4 12.6l.7-.7 M11.9 4.1l.7-.7`,
  moon: "M13.5 9.6A5.8 5.8 0 1 1 6.4 2.5a4.9 4.9 0 0 0 7.1 7.1z",
};

/**
 * @param {keyof PATHS} name
 * @returns {SVGElement}
 */
export function icon(name) {
  const frame = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", frame, svg("path", { d: PATHS[name] }));
}
