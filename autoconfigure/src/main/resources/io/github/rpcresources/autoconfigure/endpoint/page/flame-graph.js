// A profile as a flame graph. Its zoom and search are part of the view.

import {sum} from './amounts.js';
import {el} from './dom.js';
import {format} from './format.js';
import {isOwn, shortName} from './frames.js';
import {button, note} from './parts.js';
import {changeView, viewed} from './view.js';

const NARROWEST_SHARE = 0.003;
const LAST_LIBRARY_FRAMES = 6;

/** @typedef {{id: number, frame: string, parent?: Frame, samples: number, children: Map<string, Frame>}} Frame */
/** @typedef {Api.Profile & {owner: Owner}} Profile */

/** @type {{profile: Profile, whole: boolean, nodes: Frame[]} | undefined} */
let cached;

/**
 * Returns every node, the root first. A node's place in that list names it in the URL. The way in through the server's
 * libraries is much the same for every call, so a stack begins at the app's own code unless it is wanted whole.
 *
 * @param {Profile} profile
 * @param {boolean} whole
 */
function nodesOf(profile, whole) {
  if (cached?.profile === profile && cached.whole === whole) return cached.nodes;
  /** @type {Frame[]} */
  const nodes = [];
  /** @param {string} frame @param {Frame} [parent] */
  const add = (frame, parent) => {
    /** @type {Frame} */
    const node = {id: nodes.length, frame, parent, samples: 0, children: new Map()};
    nodes.push(node);
    parent?.children.set(frame, node);
    return node;
  };
  const root = add(profile.owner.name);
  for (const {frames, samples} of profile.stacks) {
    let node = root;
    root.samples += samples;
    for (const frame of whole ? frames : frames.slice(frames.some(isOwn) ? frames.findIndex(isOwn) : -LAST_LIBRARY_FRAMES)) {
      node = node.children.get(frame) ?? add(frame, node);
      node.samples += samples;
    }
  }
  cached = {profile, whole, nodes};
  return nodes;
}

/** @param {Profile} profile */
export function flameGraph(profile) {
  const whole = viewed('stacks') === 'whole';
  const nodes = nodesOf(profile, whole);
  const [root] = nodes;
  const zoomed = nodes[Number(viewed('zoom'))] ?? root;
  const wanted = viewed('search').trim().toLowerCase();
  /** @param {string} frame */
  const isFound = frame => wanted !== '' && frame.toLowerCase().includes(wanted);

  /** @type {HTMLElement[][]} */
  const levels = [];
  /** @param {Frame} node @param {number} depth @param {number} left @param {number} share */
  const draw = (node, depth, left, share) => {
    const title = `${node.frame}: ${format.percent(node.samples / root.samples)}, ${node.samples} samples`;
    levels[depth] ??= [];
    levels[depth].push(
      button(node === root ? node.frame : shortName(node.frame), () => changeView({zoom: node.id || ''}), {
        'data-key': node.id,
        title,
        'aria-label': title,
        class: [node === zoomed.parent && 'outer', isFound(node.frame) ? 'found' : !isOwn(node.frame) && 'library']
          .filter(Boolean)
          .join(' '),
        style: {left: `${left * 100}%`, width: `${share * 100}%`},
      }),
    );
  };
  /** @param {Frame} node @param {number} depth @param {number} left */
  const drawFrom = (node, depth, left) => {
    draw(node, depth, left, node.samples / zoomed.samples);
    let next = left;
    for (const child of [...node.children.values()].sort((a, b) => b.samples - a.samples)) {
      if (child.samples / zoomed.samples < NARROWEST_SHARE) break;
      drawFrom(child, depth + 1, next);
      next += child.samples / zoomed.samples;
    }
  };
  if (zoomed.parent) draw(zoomed.parent, 0, 0, 1);
  drawFrom(zoomed, levels.length, 0);

  const found = sum(
    profile.stacks.filter(stack => stack.frames.some(isFound)),
    stack => stack.samples,
  );
  return [
    el(
      'div',
      {class: 'flame', 'data-key': 'flame'},
      levels.map(level => el('div', {'data-key': level[0].dataset.key}, level)),
    ),
    el(
      'div',
      {class: 'buttons', 'data-key': 'zoom'},
      button('Whole stacks', () => changeView({stacks: whole ? '' : 'whole', zoom: ''}), {'aria-pressed': whole}),
      button('Reset the zoom', () => changeView({zoom: ''}), {'aria-disabled': zoomed === root}),
      note(
        wanted
          ? `${format.percent(found / root.samples)} of samples have such a frame.`
          : `Callers are below, width is ${profile.mode === 'wall' ? 'time' : 'CPU'}, and the app\u2019s own code is orange. Choose a frame to zoom.`,
      ),
    ),
  ];
}
