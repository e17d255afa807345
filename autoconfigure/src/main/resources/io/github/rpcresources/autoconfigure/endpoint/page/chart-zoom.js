// The ways to zoom the charts' time axis: a mouse, a finger and the keys.

import {leaveZoom, zoomBy, zoomTo} from './moment.js';

/** A shorter drag is a click or a tap. */
const LEAST_PIXELS = 8;

/** @param {uPlot} plot @param {number} from @param {number} to */
const select = (plot, from, to) =>
  plot.setSelect({left: Math.min(from, to), width: Math.abs(to - from), top: 0, height: plot.over.clientHeight}, false);

/** @param {uPlot} plot */
export function zoomToSelection(plot) {
  const {left, width} = plot.select;
  select(plot, 0, 0);
  if (width >= LEAST_PIXELS) zoomTo(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
}

/** uPlot follows only a mouse. A finger that moves up or down scrolls the page, and the browser cancels its drag. @param {uPlot} plot */
export function zoomByTouch(plot) {
  const {over} = plot;
  let start = 0;
  /** @param {'pointerdown' | 'pointermove' | 'pointerup' | 'pointercancel'} type @param {(x: number) => void} act */
  const on = (type, act) =>
    over.addEventListener(type, ({pointerType, isPrimary, clientX}) => {
      if (pointerType === 'touch' && isPrimary)
        act(Math.min(over.clientWidth, Math.max(0, clientX - over.getBoundingClientRect().left)));
    });
  on('pointerdown', x => {
    start = x;
  });
  on('pointermove', x => select(plot, start, x));
  on('pointerup', () => zoomToSelection(plot));
  on('pointercancel', () => select(plot, 0, 0));
}

/** @param {KeyboardEvent} event @param {number | undefined} cursorTime */
export function zoomByKey({key, ctrlKey, metaKey}, cursorTime) {
  if (ctrlKey || metaKey) return;
  if (key === '+' || key === '=') zoomBy(0.5, cursorTime);
  else if (key === '-') zoomBy(2, cursorTime);
  else if (key === 'Escape') leaveZoom();
}
