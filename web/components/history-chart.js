// Series over the calendar. The one place that knows uPlot.

import { calendarLabels, changesText, moment, range, round, shortCommit } from '../lib/format.js';
import { stepSize } from '../lib/metrics.js';
import { logScale } from '../lib/scales.js';
import uPlot from '../vendor/uplot/uPlot.esm.js';
import { div, fill } from './dom.js';
import { commitLink, stepCommits } from './origin.js';
import { SERIES_COLOURS, colour, theme } from './theme.js';

/** @typedef {{at: number, value: number, low: number | null, high: number | null, run: string, commit?: string | null, url?: string | null}} Sample `at` in milliseconds */
/** @typedef {{label: string, samples: Sample[], changes: import('../types.js').Change[]}} Line */
/** @typedef {[number, number]} Span */
/**
 * @typedef {object} Options
 * @property {(value: number) => string} format
 * @property {(value: number) => string} tick the same for the axis
 * @property {boolean} log
 * @property {boolean} binary the values are bytes
 * @property {(span: Span | null) => void} onSpan the user moved; null for everything
 * @property {(sample: Sample) => void} onOpen
 */

const HEIGHT = 360;
const REACH_PX = 24;
const SHORTEST_SPAN_MS = 1000;
const LATEST_MS = Date.UTC(2200, 0);
const MOST_DOTS = 250;
const FONT = 'system-ui, sans-serif';

export class HistoryChart {
  /** @param {HTMLElement} area in the document @param {Options} options @param {AbortSignal} signal */
  constructor(area, options, signal) {
    this.area = area;
    this.options = options;
    /** @type {Line[]} */
    this.lines = [];
    /** @type {Span} */
    this.span = [0, 1];
    this.tip = div('tip');
    /** @type {Sample | null} */
    this.nearest = null;
    this.plot = this.build();
    const resizing = new ResizeObserver(() =>
      this.plot.setSize({ width: area.clientWidth, height: HEIGHT }),
    );
    resizing.observe(area);
    theme.addEventListener('change', () => this.plot.redraw(true, true), { signal });
    area.addEventListener('keydown', (event) => this.onKey(event), { signal });
    signal.addEventListener('abort', () => {
      resizing.disconnect();
      this.plot.destroy();
    });
  }

  /** @param {Line[]} lines always as many @param {Span} span */
  show(lines, span) {
    this.lines = lines;
    this.span = span;
    /** @type {[number[], (number | null)[]][]} */
    const tables = lines.map(({ samples }) => [
      samples.map((s) => s.at),
      samples.map((s) => s.value),
    ]);
    this.plot.batch(() => {
      for (let index = this.plot.series.length - 1; index < lines.length; index++) {
        this.plot.addSeries(seriesOptions(index));
      }
      this.plot.setData(uPlot.join(tables), false);
      this.plot.setScale('x', { min: span[0], max: span[1] });
    });
  }

  /** @param {Span} span */
  moveTo(span) {
    if (span[1] - span[0] < SHORTEST_SPAN_MS || span[0] < 0 || span[1] > LATEST_MS) return;
    this.span = span;
    this.plot.setScale('x', { min: span[0], max: span[1] });
    this.options.onSpan(span);
  }

  /** @param {number} share of the width */
  pan(share) {
    const [from, to] = this.span;
    this.moveTo([from + share * (to - from), to + share * (to - from)]);
  }

  /** @param {number} factor below 1 to zoom in @param {number} [anchor] the share of the width that stays put */
  zoom(factor, anchor = 0.5) {
    const [from, to] = this.span;
    const still = from + anchor * (to - from);
    this.moveTo([still + (from - still) * factor, still + (to - still) * factor]);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const move = {
      ArrowLeft: () => this.pan(-0.2),
      ArrowRight: () => this.pan(0.2),
      '+': () => this.zoom(0.5),
      '-': () => this.zoom(2),
      0: () => this.options.onSpan(null),
    }[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move();
  }

  /** @returns {uPlot} */
  build() {
    const { tick: format, log, binary } = this.options;
    const rule = { stroke: () => colour('line'), width: 1 };
    const axis = { stroke: () => colour('muted'), grid: rule, ticks: rule, font: `12px ${FONT}` };
    const steps = binary ? Array.from({ length: 50 }, (_, power) => 2 ** power) : undefined;
    const plot = new uPlot(
      {
        width: this.area.clientWidth,
        height: HEIGHT,
        ms: 1,
        padding: [22, 12, 0, 0],
        legend: { show: false },
        cursor: {
          y: false,
          points: { show: false },
          drag: { x: true, y: false, setScale: false, dist: 6 },
          bind: {
            dblclick: () => () => (this.options.onSpan(null), null),
            mousedown: (_, __, select) => (event) => (event.shiftKey ? null : select(event)),
          },
        },
        scales: {
          x: { range: (_, min, max) => [min, max] },
          y: log
            ? { distr: 3, range: (_, min, max) => [(min ?? 1) / 1.8, (max ?? 1) * 1.8] }
            : { range: (_, min, max) => [Math.min(0, min * 1.12), Math.max(0, (max || 1) * 1.12)] },
        },
        axes: [
          { ...axis, space: 100, values: (_, ticks, __, ___, step) => calendarLabels(ticks, step) },
          {
            ...axis,
            size: 76,
            ...(steps && !log && { incrs: steps }),
            ...(log && {
              splits: (_, __, min, max) =>
                logScale(min, max, 7, binary).ticks.filter((tick) => tick >= min && tick <= max),
              filter: (_, ticks) => ticks,
            }),
            values: (_, ticks) => ticks.map((tick) => (tick == null ? '' : round(format(tick)))),
          },
        ],
        series: [{}],
        hooks: {
          drawAxes: [(own) => this.clipped(own, () => this.drawBands(own))],
          draw: [(own) => this.drawChanges(own)],
          setCursor: [(own) => this.pointAt(own)],
          setSelect: [(own) => this.takeSelection(own)],
        },
      },
      [[]],
      this.area,
    );
    plot.over.append(this.tip);
    this.listen(plot.over);
    return plot;
  }

  /** @param {HTMLElement} over */
  listen(over) {
    let dragged = 0;
    over.addEventListener('pointerdown', () => (dragged = 0));
    over.addEventListener('pointermove', (event) => {
      if (!event.buttons) return;
      dragged += Math.abs(event.movementX);
      if (event.shiftKey || event.pointerType === 'touch')
        this.pan(-event.movementX / over.clientWidth);
    });
    over.addEventListener('click', () => {
      if (this.nearest && dragged < 4) this.options.onOpen(this.nearest);
    });
    const onWheel = (/** @type {WheelEvent} */ event) => {
      const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
      if (event.ctrlKey) this.zoom(1.003 ** event.deltaY, event.offsetX / over.clientWidth);
      else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
        this.pan(sideways / over.clientWidth);
      } else return;
      event.preventDefault();
    };
    over.addEventListener('wheel', onWheel, { passive: false });
  }

  /** @param {uPlot} plot */
  takeSelection(plot) {
    const { left, width } = plot.select;
    if (width < 6) return;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.moveTo([plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')]);
  }

  /** @param {uPlot} plot @param {() => void} draw */
  clipped({ ctx, bbox }, draw) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    draw();
    ctx.restore();
  }

  /** uPlot's own bands break where series were measured at different times. @param {uPlot} plot */
  drawBands(plot) {
    const { ctx } = plot;
    const trace = (/** @type {number} */ at, /** @type {number} */ value) =>
      ctx.lineTo(plot.valToPos(at, 'x', true), plot.valToPos(value, 'y', true));
    ctx.globalAlpha = 0.16;
    this.lines.forEach(({ samples }, index) => {
      const near = samples.filter(
        (_, i) =>
          (samples[i + 1]?.at ?? Infinity) >= this.span[0] &&
          (samples[i - 1]?.at ?? 0) <= this.span[1],
      );
      ctx.beginPath();
      for (const sample of near) trace(sample.at, sample.high ?? sample.value);
      for (const sample of near.reverse()) trace(sample.at, sample.low ?? sample.value);
      ctx.fillStyle = colour(`series-${index % SERIES_COLOURS}`);
      ctx.fill();
    });
  }

  /** @param {uPlot} plot */
  drawChanges(plot) {
    const { ctx, bbox } = plot;
    const pixel = devicePixelRatio;
    const marks = this.lines
      .flatMap(({ changes }, index) => changes.map((change) => ({ change, index })))
      .map((mark) => ({ ...mark, x: plot.valToPos(Date.parse(mark.change.time), 'x', true) }))
      .filter(({ x }) => x >= bbox.left && x <= bbox.left + bbox.width)
      .sort((a, b) => a.x - b.x);
    ctx.save();
    Object.assign(ctx, {
      font: `${12 * pixel}px ${FONT}`,
      textAlign: 'left',
      textBaseline: 'bottom',
    });
    ctx.setLineDash([4 * pixel, 4 * pixel]);
    ctx.lineWidth = pixel;
    let written = 0;
    for (const { change, index, x } of marks) {
      ctx.strokeStyle = colour(`series-${index % SERIES_COLOURS}`);
      ctx.beginPath();
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
      ctx.stroke();
      const step = `${(change.ratio ?? Infinity) > 1 ? '▲' : '▼'} ${stepSize(change.ratio)}`;
      const commit = change.first_bad_commit ? ` at ${shortCommit(change.first_bad_commit)}` : '';
      const text = `${step}${commit} ${changesText(change.conditions)}`.replace(
        /^(.{48}).+/,
        '$1…',
      );
      const { width } = ctx.measureText(text);
      const left = Math.min(x - 5 * pixel, bbox.left + bbox.width - width);
      if (left < written) continue;
      ctx.fillStyle = colour('text');
      ctx.fillText(text, left, bbox.top - 3 * pixel);
      written = left + width + 8 * pixel;
    }
    ctx.restore();
  }

  /** @param {uPlot} plot */
  pointAt(plot) {
    const { left = -1, top = -1 } = plot.cursor;
    const [from, to] = [left - REACH_PX, left + REACH_PX].map((x) => plot.posToVal(x, 'x'));
    let best = { distance: REACH_PX, x: 0, y: 0, line: this.lines[0] };
    this.nearest = null;
    for (const line of left < 0 ? [] : this.lines) {
      for (const sample of line.samples.filter(({ at }) => at >= from && at <= to)) {
        const [x, y] = [plot.valToPos(sample.at, 'x'), plot.valToPos(sample.value, 'y')];
        const distance = Math.hypot(x - left, y - top);
        if (distance < best.distance) [best, this.nearest] = [{ distance, x, y, line }, sample];
      }
    }
    plot.over.classList.toggle('on-point', Boolean(this.nearest));
    if (!this.nearest) return;
    const { at, value, low, high, run, commit } = this.nearest;
    const change = best.line.changes.find(({ run_id: id }) => id === run);
    const { format } = this.options;
    const card = div(
      best.x > plot.over.clientWidth / 2 ? 'leftwards' : '',
      div('', best.line.label),
      div('ratio', format(value)),
      div('fine', range([low, high], format)),
      div('fine', moment(at)),
      commit && div('fine', 'commit ', commitLink(commit)),
      change && [
        div('', `Step: ${stepSize(change.ratio)} ${changesText(change.conditions)}`),
        stepCommits({ ...change, last_good_url: null, first_bad_url: null }),
      ],
    );
    fill(this.tip, card);
    this.tip.style.transform = `translate(${best.x}px, ${best.y}px)`;
  }
}

/** @param {number} index @returns {uPlot.Series} */
function seriesOptions(index) {
  const stroke = () => colour(`series-${index % SERIES_COLOURS}`);
  /** @type {uPlot.Series.Points.Show} */
  const fewEnough = (plot, own, first, last) =>
    plot.data[own].slice(first, last + 1).filter((value) => value != null).length <= MOST_DOTS;
  return {
    stroke,
    width: 1.5,
    dash: index < SERIES_COLOURS ? undefined : [6, 4],
    spanGaps: true,
    points: { show: fewEnough, size: 5, fill: stroke, stroke },
  };
}
