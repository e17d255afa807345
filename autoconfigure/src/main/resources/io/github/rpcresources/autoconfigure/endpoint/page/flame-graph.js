// A profile as a flame graph, with the lines that compute or wait the most. Its zoom and search are part of the view.

import {el} from './dom.js';
import {format, sum} from './format.js';
import {button, note} from './parts.js';
import {figure, sentence, table, text} from './table.js';
import {changeView, viewed} from './view.js';
import {timeWords} from './words.js';

const NARROWEST_SHARE = 0.003;
const HOTTEST_LINES = 5;
const LAST_LIBRARY_FRAMES = 6;
const LIBRARY = /^(java|javax|jakarta|jdk|sun|kotlin|kotlinx|reactor|io\.(grpc|netty|micrometer)|io\.github\.rpcresources\.(grpc|executor|autoconfigure|\w+\.internal|internal)|org\.(springframework|apache)|com\.google|net\.devh)/;

/** `pkg.Class.method:7` becomes `Class.method:7`. */
const shortName = frame => frame.split('.').slice(-2).join('.');

const isOwn = frame => !LIBRARY.test(frame) && !frame.startsWith('(');
const ownLine = frames => frames.findLast(isOwn) ?? frames.at(-1) ?? '';

let cached;

/**
 * Returns every node, the root first. A node's place in that list names it in the URL. The way in through the server's
 * libraries is much the same for every call, so a stack begins at the app's own code unless it is wanted whole.
 */
function nodesOf(profile, whole) {
  if (cached?.profile !== profile || cached.whole !== whole) {
    const nodes = [];
    const add = (frame, parent) => nodes[nodes.push({id: nodes.length, frame, parent, samples: 0, children: new Map()}) - 1];
    const root = add(profile.name);
    for (const {frames, samples} of profile.stacks) {
      let node = root;
      root.samples += samples;
      for (const frame of whole ? frames : frames.slice(frames.some(isOwn) ? frames.findIndex(isOwn) : -LAST_LIBRARY_FRAMES)) {
        if (!node.children.has(frame)) node.children.set(frame, add(frame, node));
        node = node.children.get(frame);
        node.samples += samples;
      }
    }
    cached = {profile, whole, nodes};
  }
  return cached.nodes;
}

/** A line of the app's own has the samples of the libraries that it calls. */
function hottestLines({stacks}, total) {
  const lines = new Map();
  for (const {frames, samples} of stacks) {
    const line = ownLine(frames);
    lines.set(line, (lines.get(line) ?? 0) + samples);
  }
  return table({
    id: 'lines',
    rows: [...lines].sort(([, a], [, b]) => b - a).slice(0, HOTTEST_LINES).map(([name, samples]) => ({name, samples})),
    columns: [text('Hottest lines', row => row.name), figure('Share of samples', row => row.samples / total, format.percent)],
  });
}

/** The same for a wall profile, in which a line may wait in several ways, and a lock has a holder. */
function longestWaits({stacks}, total) {
  const lines = new Map();
  for (const {frames, samples, kind, holder} of stacks) {
    const key = `${kind} ${ownLine(frames)}`;
    const known = lines.get(key) ?? {key, line: ownLine(frames), kind, samples: 0};
    lines.set(key, {...known, samples: known.samples + samples, holder: known.holder ?? holder});
  }
  const heldBy = ({holder}) => (holder ? `${holder.inferred ? 'Probably ' : ''}${holder.owner}, at ${shortName(ownLine(holder.frames))}` : '');
  return table({
    id: 'lines',
    rows: [...lines.values()].sort((a, b) => b.samples - a.samples).slice(0, HOTTEST_LINES),
    keyOf: row => row.key,
    columns: [
      text('Where its calls are', row => row.line),
      text('Kind', row => timeWords(row.kind)),
      sentence('Held by', heldBy),
      figure('Share of samples', row => row.samples / total, format.percent),
    ],
  });
}

export function flameGraph(profile) {
  const isWall = profile.mode === 'wall';
  const whole = viewed('stacks') === 'whole';
  const nodes = nodesOf(profile, whole);
  const [root] = nodes;
  const zoomed = (/^\d+$/.test(viewed('zoom')) && nodes[viewed('zoom')]) || root;
  const wanted = viewed('search').trim().toLowerCase();
  const isFound = frame => wanted !== '' && frame.toLowerCase().includes(wanted);

  const levels = [];
  const draw = (node, depth, left, share, style) => {
    const title = `${node.frame}: ${format.percent(node.samples / root.samples)}, ${node.samples} samples`;
    (levels[depth] ??= []).push(button(node === root ? node.frame : shortName(node.frame), () => changeView({zoom: node.id}), {
      'data-key': node.id,
      title,
      'aria-label': title,
      class: [style, isFound(node.frame) ? 'found' : !isOwn(node.frame) && 'library'].filter(Boolean).join(' '),
      style: {left: `${left * 100}%`, width: `${share * 100}%`},
    }));
  };
  const drawFrom = (node, depth, left) => {
    draw(node, depth, left, node.samples / zoomed.samples);
    for (const child of [...node.children.values()].sort((a, b) => b.samples - a.samples)) {
      if (child.samples / zoomed.samples < NARROWEST_SHARE) break;
      drawFrom(child, depth + 1, left);
      left += child.samples / zoomed.samples;
    }
  };
  if (zoomed.parent) draw(zoomed.parent, 0, 0, 1, 'outer');
  drawFrom(zoomed, levels.length, 0);

  const found = sum(profile.stacks.filter(stack => stack.frames.some(isFound)), stack => stack.samples);
  return [
    (isWall ? longestWaits : hottestLines)(profile, root.samples),
    el('div', {class: 'flame', 'data-key': 'flame'}, levels.map(level => el('div', {'data-key': level[0].dataset.key}, level))),
    el('div', {class: 'buttons', 'data-key': 'zoom'},
      button('Whole stacks', () => changeView({stacks: whole ? '' : 'whole', zoom: ''}), {'aria-pressed': whole}),
      button('Reset the zoom', () => changeView({zoom: ''})),
      note(wanted ? `${format.percent(found / root.samples)} of samples have such a frame.` : `Callers are below, and width is ${isWall ? 'time' : 'CPU'}. Choose a frame to zoom.`)),
  ];
}
