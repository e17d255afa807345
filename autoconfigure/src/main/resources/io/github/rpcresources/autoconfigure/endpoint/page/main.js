// Polls the server, and draws the view that the URL names.

import {showDetail} from './detail.js';
import {byId} from './dom.js';
import {showOverview} from './overview.js';
import {data, takeReading} from './readings.js';
import {isPaused, showStatus} from './status.js';
import {changeView, onRedraw, viewed, viewedOwner} from './view.js';

const POLL_MILLIS = 2000;
const LATE_MILLIS = 3000;
const FIELDS = ['filter', 'search'];

let trouble;
let reading = false;
let shownOwner;

function draw() {
  const owner = viewedOwner();
  showStatus(trouble);
  byId('overview').hidden = owner !== undefined || !data.figures;
  byId('detail').hidden = owner === undefined || !data.figures;
  document.title = owner ? `${owner.name} \u2013 RPC resources` : 'RPC resources';
  for (const id of FIELDS) {
    if (byId(id).value !== viewed(id)) byId(id).value = viewed(id);
  }
  if (!data.figures) return;
  if (owner) showDetail(owner);
  else showOverview();

  if (owner?.name !== shownOwner) {
    shownOwner = owner?.name;
    scrollTo(0, 0);
    (owner ? document.querySelector('#owner .title') : byId('home')).focus({preventScroll: true});
    if (!isPaused()) refresh();
  }
}

async function refresh() {
  if (reading) return;
  reading = true;
  const late = setTimeout(() => showStatus(trouble ??= 'The server is not answering.'), LATE_MILLIS);
  try {
    await takeReading();
    trouble = undefined;
  } catch (error) {
    trouble = error.message;
  }
  clearTimeout(late);
  reading = false;
  draw();
}

function refreshIfWatched() {
  return !document.hidden && (!isPaused() || !data.figures) ? refresh() : undefined;
}

async function poll() {
  try {
    await refreshIfWatched();
  } finally {
    setTimeout(poll, POLL_MILLIS);
  }
}

FIELDS.forEach(id => byId(id).addEventListener('input', ({target}) => changeView({[id]: target.value})));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
document.addEventListener('visibilitychange', refreshIfWatched);
addEventListener('serverchanged', refresh);
onRedraw(draw);
draw();
poll();
