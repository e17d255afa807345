// The histogram of a pool's depth, in SVG.

import {svg} from './dom.js';
import {format} from './format.js';

const MARGIN = {left: 40, right: 24, top: 16, bottom: 20};

/** @param {number} y @param {number} width @param {string} label */
function rule(y, width, label) {
  return [
    svg('line', {class: 'rule', x1: MARGIN.left, x2: width - MARGIN.right, y1: y, y2: y}),
    svg('text', {x: MARGIN.left - 6, y: y + 4, 'text-anchor': 'end'}, label),
  ];
}

/**
 * Shows the last minute's arrivals by the depth that they found. Those to the right of the limit had no free slot.
 *
 * @param {number} width
 * @param {Api.SlotPoolSnapshot} pool
 */
export function depthChart(width, pool) {
  const height = 150;
  const {limit = Infinity, depthBucketsLastMinute: buckets} = pool;
  const arrivals = Math.max(pool.depth.count, ...buckets.map(bucket => bucket.count));
  const cumulative = [...buckets, {le: Infinity, count: arrivals}];
  const all = cumulative.map(({le, count}, i) => ({
    from: i === 0 ? 0 : cumulative[i - 1].le + 1,
    to: le,
    share: (count - (i === 0 ? 0 : cumulative[i - 1].count)) / arrivals,
  }));
  const limitAt = pool.limit === undefined ? -1 : all.findIndex(bar => bar.to >= limit);
  const bars = all.slice(
    0,
    Math.max(
      8,
      limitAt + 1,
      all.findLastIndex(bar => bar.share > 0),
    ) + 1,
  );
  const top = Math.max(...bars.map(bar => bar.share));
  const slot = (width - MARGIN.left - MARGIN.right) / bars.length;
  /** @param {number} share */
  const y = share => height - MARGIN.bottom - (share / top) * (height - MARGIN.top - MARGIN.bottom);

  const parts = [...rule(y(0), width, '0'), ...rule(y(top), width, format.percent(top))];
  bars.forEach((bar, i) => {
    const left = MARGIN.left + i * slot;
    const tall = bar.share > 0 ? Math.max(1, y(0) - y(bar.share)) : 0;
    const range = bar.from === bar.to ? `${bar.to}` : bar.to === Infinity ? `over ${bar.from - 1}` : `${bar.from} to ${bar.to}`;
    const fill = bar.from >= limit ? 'var(--warn)' : 'var(--accent)';
    parts.push(
      svg(
        'rect',
        {x: left + 1, y: y(0) - tall, width: slot - 2, height: tall, style: {fill}},
        svg('title', {}, `Depth ${range}: ${format.percent(bar.share)} of arrivals`),
      ),
    );
    if (slot > 28 || i % 2 === 0) {
      parts.push(
        svg('text', {x: left + slot / 2, y: height - 5, 'text-anchor': 'middle'}, bar.to === Infinity ? 'more' : `${bar.to}`),
      );
    }
  });
  if (limitAt >= 0) {
    const {from, to} = all[limitAt];
    const x = MARGIN.left + (limitAt + (limit - from) / (to - from + 1)) * slot;
    parts.push(
      svg('line', {class: 'limit', x1: x, x2: x, y1: MARGIN.top - 2, y2: y(0)}),
      svg('text', {class: 'limit', x, y: MARGIN.top - 5, 'text-anchor': 'middle'}, `limit ${limit}`),
    );
  }
  return svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': `Depth of pool ${pool.name}`}, parts);
}
