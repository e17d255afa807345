// A chart of the history, drawn by uPlot, with a legend that gives its values. All share one time axis and one cursor.

import {sum} from './amounts.js';
import {zoomByKey, zoomByTouch, zoomToSelection} from './chart-zoom.js';
import {el, render} from './dom.js';
import {format} from './format.js';
import {knownPoints, shownPoints, timeRange} from './moment.js';
import {note} from './parts.js';
import {past} from './readings.js';

/** Points that are further apart, or one that is longer, leave a gap. */
const GAP_MILLIS = 1500;
const LONGEST_POINT_SECONDS = 25;

const drawnPoints = () => knownPoints().filter(point => point.seconds <= LONGEST_POINT_SECONDS);

/** @param {string} name */
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export class TimeChart {
  #plotHost;
  #legend = el('div', {class: 'legend'});
  #options;
  /** @type {uPlot | undefined} */
  #plot;
  #shape = '';
  /** @type {Series[]} */
  #series = [];
  /** The point behind each place on the time axis, or undefined in a gap. @type {(Point | undefined)[]} */
  #places = [];

  /**
   * @param {HTMLElement} host
   * @param {{title: string, height: number, write: (value: number | undefined) => string, summary: 'mean' | 'peak'}} options
   *   `summary` is what the legend gives while the cursor is elsewhere.
   */
  constructor(host, {title, height, write, summary}) {
    this.#options = {title, height, write, summary};
    this.#plotHost = el('div', {
      class: 'plot',
      tabindex: 0,
      role: 'img',
      'aria-label': `${title}. The arrow keys go through its values, and plus and minus zoom`,
    });
    this.#plotHost.addEventListener('keydown', event => {
      this.#step(event);
      zoomByKey(event, this.#timeAtCursor());
    });
    this.#plotHost.addEventListener('blur', () => this.#moveCursor(-10));
    host.classList.add('chart');
    host.append(this.#plotHost, this.#legend);
    new ResizeObserver(() => this.#plotHost.clientWidth > 0 && this.#plot?.setSize(this.#size())).observe(this.#plotHost);
  }

  #size() {
    return {width: Math.max(100, this.#plotHost.clientWidth), height: this.#options.height};
  }

  /** @param {Series[]} series */
  show(series) {
    this.#series = series;
    const times = this.#layOutPoints();
    /** @type {(number | null)[]} */
    let below = this.#places.map(() => 0);
    const values = series.map(each => {
      const own = this.#places.map(point => (point && each.value(point)) ?? null);
      if (!each.stacked) return own;
      below = below.map((height, i) => (this.#places[i] ? (height ?? 0) + (own[i] ?? 0) : null));
      return below;
    });
    const shape = series.map(each => colour(each.colour)).join() + colour('line');
    if (!this.#plot || shape !== this.#shape) {
      this.#plot?.destroy();
      this.#plot = this.#create();
      zoomByTouch(this.#plot);
      this.#shape = shape;
    }
    // The top of a stack is drawn first, and the lower ones over it.
    this.#plot.setData([times, ...values.reverse()]);
    this.#showLegend();
  }

  /** A value holds for the seconds before its time, so each run of points needs a place at its start too. */
  #layOutPoints() {
    /** @type {number[]} */
    const times = [];
    this.#places = [];
    /** @param {number} millis @param {Point | undefined} point */
    const add = (millis, point) => {
      times.push(Math.max(millis, (times.at(-1) ?? 0) + 1));
      this.#places.push(point);
    };
    /** @type {Point | undefined} */
    let before;
    for (const point of drawnPoints()) {
      if (point.startedAt !== before?.startedAt || point.from - before.to > GAP_MILLIS) {
        if (before) add(before.to, undefined);
        add(point.from, point);
      }
      add(point.to, point);
      before = point;
    }
    return times;
  }

  #create() {
    const axis = {
      stroke: colour('muted'),
      grid: {stroke: colour('line'), width: 1},
      ticks: {show: false},
      font: '11px system-ui',
    };
    /** @param {Series} each */
    const style = each => ({
      stroke: colour(each.colour),
      fill: each.stacked ? colour(each.colour) : undefined,
      width: each.stacked ? 0 : 1.5,
      dash: each.dashed ? [5, 4] : undefined,
      points: {show: false},
      paths: uPlot.paths.stepped?.({align: -1}),
    });
    return new uPlot(
      {
        ...this.#size(),
        ms: 1,
        padding: [8, 24, 0, 0],
        legend: {show: false},
        cursor: {y: false, points: {show: false}, sync: {key: 'time'}, drag: {setScale: false}},
        scales: {
          x: {range: () => [timeRange().from, timeRange().to]},
          y: {range: (_, __, top) => [0, top > 0 ? top * 1.05 : 1]},
        },
        axes: [
          {...axis, size: 22, space: 80, values: (_, times) => times.map(format.time)},
          {...axis, size: 58, space: 24, values: (_, values) => values.map(this.#options.write)},
        ],
        series: [{}, ...this.#series.map(style).reverse()],
        hooks: {setCursor: [() => this.#showLegend()], setSelect: [zoomToSelection], draw: [markGaps]},
      },
      [[], ...this.#series.map(() => [])],
      this.#plotHost,
    );
  }

  /** @param {number} left */
  #moveCursor(left) {
    // uPlot's types lack the last argument, which moves the other charts' cursors too.
    /** @type {((to: {left: number, top: number}, fireHook: boolean, publish: boolean) => void) | undefined} */
    const setCursor = this.#plot?.setCursor;
    setCursor?.({left, top: left < 0 ? left : 1}, true, true);
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!direction || !this.#plot) return;
    event.preventDefault();
    const {from, to} = timeRange();
    const shown = shownPoints();
    const current = this.#pointAtCursor();
    const place = current ? shown.indexOf(current) : -1;
    const point = place < 0 ? shown.at(-1) : shown[place + direction];
    this.#legend.setAttribute('aria-live', 'polite');
    if (point) this.#moveCursor(this.#plot.valToPos((Math.max(from, point.from) + Math.min(to, point.to)) / 2, 'x'));
  }

  #timeAtCursor() {
    const left = this.#plot?.cursor.left ?? -1;
    return left >= 0 ? this.#plot?.posToVal(left, 'x') : undefined;
  }

  #pointAtCursor() {
    const time = this.#timeAtCursor();
    return time === undefined ? undefined : knownPoints().find(point => point.from < time && time <= point.to);
  }

  #showLegend() {
    const {title, write, summary} = this.#options;
    const point = this.#pointAtCursor();
    const points = point ? [point] : shownPoints();
    if (!point) this.#legend.removeAttribute('aria-live');
    /** @param {Series} each */
    const summarize = each => {
      const known = points.flatMap(one => each.value(one) ?? []);
      if (known.length === 0) return undefined;
      return summary === 'peak'
        ? Math.max(...known)
        : sum(points, one => (each.value(one) ?? 0) * one.seconds) / sum(points, one => one.seconds);
    };
    render(
      this.#legend,
      el('h3', {}, title, ' ', el('small', {}, point ? `at ${format.time(point.to)}` : `${summary} of the time shown`)),
      past.points.length === 0
        ? note('The first point comes five seconds after startup.')
        : el(
            'ul',
            {},
            this.#series.map(each =>
              el(
                'li',
                {'data-key': each.name},
                el('i', {style: {background: `var(--${each.colour})`}}),
                el('span', {class: 'name'}, each.label?.() ?? each.name),
                el('span', {}, write(summarize(each))),
              ),
            ),
          ),
    );
  }
}

/** Shades the time of which nothing is known, and draws a line where a process started. @param {uPlot} plot */
function markGaps(plot) {
  const {ctx, bbox} = plot;
  /** @param {number} millis */
  const x = millis => Math.min(Math.max(plot.valToPos(millis, 'x', true), bbox.left), bbox.left + bbox.width);
  const {from, to} = timeRange();
  ctx.save();
  ctx.fillStyle = '#8882';
  let knownUntil = from;
  for (const point of drawnPoints()) {
    if (point.from - knownUntil > GAP_MILLIS) ctx.fillRect(x(knownUntil), bbox.top, x(point.from) - x(knownUntil), bbox.height);
    knownUntil = Math.max(knownUntil, point.to);
  }
  ctx.fillStyle = colour('text');
  ctx.font = `${11 * devicePixelRatio}px system-ui`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'top';
  past.starts.forEach((start, i) => {
    if (start < from || start > to) return;
    ctx.fillRect(x(start), bbox.top, devicePixelRatio, bbox.height);
    ctx.fillText(i === 0 ? ' start' : ' restart', x(start), bbox.top);
  });
  ctx.restore();
}
