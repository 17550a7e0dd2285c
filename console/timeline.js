// The retained binlog as bars over time, with the connector's offset and a slider for the point.

import { html, patch, svg } from "./dom.js";
import { bytes, counted, duration, moment } from "./format.js";
import { hint } from "./parts.js";
import { percentOf, roundTimeStep, timeAxis } from "./scale.js";

const SLIDER_STEPS_MAX = 300;
const SPANS = [
  ["Whole log", Number.POSITIVE_INFINITY],
  ["Last day", 86400],
  ["Last hour", 3600],
];

/**
 * @param {Record<string, any>} binlog
 * @param {number} from In epoch milliseconds.
 * @param {number} to
 * @returns {SVGElement[]} A bar for each stretch, as high as it was written fast.
 */
function bars({ stretches, now }, from, to) {
  const shown = stretches
    .map((stretch, index) => {
      const start = Date.parse(stretch.start);
      const end = Date.parse(stretches[index + 1]?.start ?? now);
      return { ...stretch, start, end, rate: stretch.bytes / Math.max(end - start, 1000) };
    })
    .filter(({ end }) => end >= from);
  const peak = Math.max(...shown.map(({ rate }) => rate));
  return shown.map((stretch) => {
    const x = percentOf(stretch.start, from, to);
    const width = percentOf(stretch.end, from, to) - x;
    // The root keeps quiet stretches in sight beside a burst.
    const height = Math.max(Math.sqrt(stretch.rate / peak) * 100, 5);
    const box = { x: `${x}%`, y: `${100 - height}%`, width: `${width}%`, height: `${height}%` };
    const more = stretch.files > 1 ? ` and ${counted(stretch.files - 1, "more file")}` : "";
    const title = svg("title", {}, `${stretch.file}${more}, ${bytes(stretch.bytes)}`);
    return svg("rect", { class: "stretch", ...box }, title);
  });
}

/**
 * @param {string} kind
 * @param {string} label
 * @param {number} percent
 * @returns {SVGElement}
 */
function marker(kind, label, percent) {
  const x = `${percent}%`;
  const [anchor, dx] = percent > 50 ? ["end", -6] : ["start", 6];
  // Each kind has a line of its own, since the two may be at the same place.
  const y = kind === "offset" ? -26 : -9;
  return svg(
    "g",
    { class: `marker ${kind}`, "data-key": kind },
    svg("line", { x1: x, x2: x, y1: y - 10, y2: "100%" }),
    svg("text", { x, y, dx, "text-anchor": anchor }, label),
  );
}

/**
 * @param {Record<string, any>} binlog
 * @returns {string}
 */
function describe({ stretches, retention_seconds, current }) {
  const sum = (member) => stretches.reduce((all, stretch) => all + stretch[member], 0);
  const size = `${bytes(sum("bytes"))} in ${counted(sum("files"), "file")}`;
  const facts = [
    `${size} since ${moment(stretches[0].start)}`,
    retention_seconds && `kept for ${duration(retention_seconds)}`,
    current ? `the connector is at ${current.point}` : "the connector has no offset yet",
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {(point: string) => void} pick Gets the slider's place, as a point for the API.
 * @returns {{
 *   element: HTMLElement,
 *   show: (binlog: Record<string, any>) => void,
 *   mark: (time: number | null) => void,
 * }} `mark` shows a time that was chosen elsewhere, or none.
 */
export function timeline(pick) {
  let binlog = null;
  let chosen = null;
  const facts = hint();
  const drawing = svg("svg", { "aria-hidden": "true" });
  const slider = html("input", {
    type: "range",
    "aria-label": "Time to rewind to",
    oninput: slide,
  });
  const spans = SPANS.map(([label, seconds]) => html("option", { value: seconds }, label));
  const span = html("select", { "aria-label": "Span of the timeline", onchange: draw }, spans);

  function slide() {
    chosen = slider.valueAsNumber;
    // The scale ends on round times, which lie a little outside the log.
    if (chosen <= Date.parse(binlog.stretches[0].start)) {
      pick("earliest");
    } else {
      pick(chosen >= Date.parse(binlog.now) ? "now" : moment(chosen));
    }
    draw();
  }

  function draw() {
    if (!binlog) {
      return;
    }
    const now = Date.parse(binlog.now);
    const first = Math.max(Date.parse(binlog.stretches[0].start), now - Number(span.value) * 1000);
    const step = roundTimeStep(Math.max((now - first) / 1000 / SLIDER_STEPS_MAX, 1)) * 1000;
    const [from, to] = [Math.floor(first / step) * step, Math.ceil(now / step) * step];
    const offset = binlog.current?.time ? Date.parse(binlog.current.time) : null;
    Object.assign(slider, { min: from, max: to, step });
    slider.value = Math.min(chosen ?? offset ?? to, to);
    slider.ariaValueText = moment(slider.valueAsNumber);

    const at = (time) => percentOf(time, from, to);
    const hasBoth = chosen !== null && offset !== null;
    const [left, right] = [at(Math.min(chosen, offset)), at(Math.max(chosen, offset))];
    const between = { x: `${left}%`, width: `${right - left}%`, height: "100%" };
    const target = () => (chosen < now ? `New ${moment(chosen)}` : "New: the end of the log");
    patch(facts, describe(binlog));
    patch(
      drawing,
      svg("g", { class: "stretches" }, bars(binlog, from, to)),
      hasBoth && svg("rect", { class: "between", ...between }),
      offset !== null && marker("offset", `Connector ${moment(offset)}`, at(offset)),
      chosen !== null && marker("target", target(), at(chosen)),
      timeAxis(from, to),
    );
  }

  const legend = hint("Each bar is a run of files. The higher it is, the faster it was written.");
  const head = html("div", { class: "timeline-head" }, html("div", {}, facts, legend), span);
  const element = html("div", { class: "timeline", hidden: true }, head, drawing, slider);
  return {
    element,
    show(latest) {
      binlog = latest.stretches.length > 0 ? latest : null;
      element.hidden = !binlog;
      draw();
    },
    mark(time) {
      chosen = time;
      draw();
    },
  };
}
