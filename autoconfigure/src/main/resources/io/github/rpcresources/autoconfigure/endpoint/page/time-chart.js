// A chart of the history, drawn by uPlot, with a legend that gives its values. All share one time axis and one cursor.

import {el, render} from './dom.js';
import {format, sum} from './format.js';
import {note} from './parts.js';
import {data} from './readings.js';
import {shownPoints, timeRange} from './status.js';
import {changeView} from './view.js';

/** Points that are further apart, or one that is longer, leave a gap. */
const GAP_MILLIS = 1500;
const LONGEST_POINT_SECONDS = 25;

const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * A series is {name, colour, value: point => number}, and may have a `label` for the legend. It is drawn as a line, or
 * `dashed`, or `stacked` on those before it.
 */
export class TimeChart {
  #plotHost;
  #legend = el('div', {class: 'legend'});
  #options;
  #plot;
  #shape;
  #series = [];
  /** The point behind each place on the time axis, or undefined in a gap. */
  #places = [];

  /** `summary` is `mean` or `peak`: what the legend gives while the cursor is elsewhere. */
  constructor(host, {title, height, write, summary}) {
    this.#options = {title, height, write, summary};
    this.#plotHost = el('div', {class: 'plot', tabindex: 0, role: 'img', 'aria-label': `${title}. The arrow keys go through its values`});
    this.#plotHost.addEventListener('keydown', event => this.#step(event));
    this.#plotHost.addEventListener('blur', () => this.#plot?.setCursor({left: -10, top: -10}, true, true));
    host.classList.add('chart');
    host.append(this.#plotHost, this.#legend);
    new ResizeObserver(() => this.#plot?.setSize(this.#size())).observe(this.#plotHost);
  }

  #size() {
    return {width: Math.max(100, this.#plotHost.clientWidth), height: this.#options.height};
  }

  show(series) {
    this.#series = series;
    const times = this.#layOutPoints();
    let below = this.#places.map(() => 0);
    const values = series.map(each => {
      const own = this.#places.map(point => (point && each.value(point)) ?? null);
      if (!each.stacked) return own;
      below = below.map((height, i) => (this.#places[i] ? height + own[i] : null));
      return below;
    });
    const shape = series.map(each => colour(each.colour)).join() + colour('line');
    if (shape !== this.#shape) {
      this.#plot?.destroy();
      this.#plot = this.#create();
      this.#shape = shape;
    }
    // The top of a stack is drawn first, and the lower ones over it.
    this.#plot.setData([times, ...values.reverse()]);
    this.#showLegend();
  }

  /** A value holds for the seconds before its time, so each run of points needs a place at its start too. */
  #layOutPoints() {
    const times = [];
    this.#places = [];
    const add = (millis, point) => {
      times.push(Math.max(millis, times.at(-1) + 1 || 0));
      this.#places.push(point);
    };
    let before;
    for (const point of data.points.filter(each => each.seconds <= LONGEST_POINT_SECONDS)) {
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
    const axis = {stroke: colour('muted'), grid: {stroke: colour('line'), width: 1}, ticks: {show: false}, font: '11px system-ui'};
    const style = each => ({
      stroke: colour(each.colour),
      fill: each.stacked ? colour(each.colour) : undefined,
      width: each.stacked ? 0 : 1.5,
      dash: each.dashed ? [5, 4] : undefined,
      points: {show: false},
      paths: uPlot.paths.stepped({align: -1}),
    });
    return new uPlot({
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
      hooks: {setCursor: [() => this.#showLegend()], setSelect: [zoom], draw: [markGaps]},
    }, [[], ...this.#series.map(() => [])], this.#plotHost);
  }

  #step(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!direction || !this.#plot) return;
    event.preventDefault();
    const {from, to} = timeRange();
    const shown = shownPoints();
    const place = shown.indexOf(this.#pointAtCursor());
    const point = place < 0 ? shown.at(-1) : shown[place + direction];
    this.#legend.setAttribute('aria-live', 'polite');
    if (point) this.#plot.setCursor({left: this.#plot.valToPos((Math.max(from, point.from) + Math.min(to, point.to)) / 2, 'x'), top: 1}, true, true);
  }

  #pointAtCursor() {
    const time = this.#plot?.cursor.left >= 0 ? this.#plot.posToVal(this.#plot.cursor.left, 'x') : undefined;
    return data.points.find(point => point.from < time && time <= point.to);
  }

  #showLegend() {
    const {title, write, summary} = this.#options;
    const point = this.#pointAtCursor();
    const points = point ? [point] : shownPoints();
    if (!point) this.#legend.removeAttribute('aria-live');
    const valueOf = each => {
      const known = points.filter(one => each.value(one) !== undefined);
      if (known.length === 0) return undefined;
      return summary === 'peak'
        ? Math.max(...known.map(each.value))
        : sum(known, one => each.value(one) * one.seconds) / sum(points, one => one.seconds);
    };
    render(this.#legend,
      el('h3', {}, title, ' ', el('small', {}, point ? `at ${format.time(point.to)}` : `${summary} of the time shown`)),
      data.points.length === 0 ? note('The first point comes five seconds after startup.') : el('ul', {}, this.#series.map(each =>
        el('li', {'data-key': each.name},
          el('i', {style: {background: `var(--${each.colour})`}}),
          el('span', {class: 'name'}, each.label?.() ?? each.name),
          el('span', {}, write(valueOf(each)))))));
  }
}

function zoom(plot) {
  const {left, width} = plot.select;
  if (width < 5) return;
  const [from, to] = [left, left + width].map(x => new Date(plot.posToVal(x, 'x')).toISOString());
  plot.setSelect({left: 0, top: 0, width: 0, height: 0}, false);
  changeView({from, to});
}

/** Shades the time of which nothing is known, and draws a line where a process started. */
function markGaps(plot) {
  const {ctx, bbox} = plot;
  const x = millis => Math.min(Math.max(plot.valToPos(millis, 'x', true), bbox.left), bbox.left + bbox.width);
  const {from, to} = timeRange();
  ctx.save();
  ctx.fillStyle = '#8882';
  let knownUntil = from;
  for (const point of data.points.filter(each => each.seconds <= LONGEST_POINT_SECONDS)) {
    if (point.from - knownUntil > GAP_MILLIS) ctx.fillRect(x(knownUntil), bbox.top, x(point.from) - x(knownUntil), bbox.height);
    knownUntil = Math.max(knownUntil, point.to);
  }
  ctx.fillStyle = colour('text');
  ctx.font = `${11 * devicePixelRatio}px system-ui`;
  ctx.textAlign = 'left';
  ctx.textBaseline = 'top';
  data.starts.forEach((start, i) => {
    if (start < from || start > to) return;
    ctx.fillRect(x(start), bbox.top, devicePixelRatio, bbox.height);
    ctx.fillText(i === 0 ? ' start' : ' restart', x(start), bbox.top);
  });
  ctx.restore();
}
