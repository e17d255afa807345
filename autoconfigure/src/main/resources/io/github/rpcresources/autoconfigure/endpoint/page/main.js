// Polls the server, and draws the view that the URL names.

import {checkWrites} from './access.js';
import {showDetail} from './detail.js';
import {byId, render, selection} from './dom.js';
import {isPaused} from './moment.js';
import {showOverview} from './overview.js';
import {switchTo} from './place.js';
import {adopt, connection, hasReading, takeReading} from './readings.js';
import {messageOf, readAbout} from './server.js';
import {loadSettings} from './settings.js';
import {showStatus} from './status.js';
import {changeView, onRedraw, viewed, viewedOwner} from './view.js';

const POLL_MILLIS = 2000;
const LATE_MILLIS = 3000;
const FIELDS = /** @type {HTMLInputElement[]} */ ([byId('filter'), byId('search')]);

let isReading = false;

function draw() {
  const owner = viewedOwner();
  selection.holdsBack = false;
  showStatus();
  document.title = owner ? `${owner.name} \u2013 RPC resources` : 'RPC resources';
  for (const field of FIELDS) {
    if (field.value !== viewed(field.id)) field.value = viewed(field.id);
  }
  if (hasReading()) switchTo(owner, () => (owner ? showDetail(owner) : showOverview()));
  render(
    byId('held'),
    selection.holdsBack && 'What you have selected is held still, and is out of date. Click elsewhere to update it.',
  );
}

/** A paused page takes no reading after its first. It asks only whether the server is still there. */
async function readServer() {
  const isHeld = () => isPaused() && hasReading();
  if (isHeld()) {
    await readAbout();
    return;
  }
  const taken = await takeReading();
  // The pause may have come while this was under way.
  if (isHeld()) return;
  adopt(taken);
}

async function refresh() {
  if (isReading || document.hidden) return;
  isReading = true;
  const late = setTimeout(() => {
    connection.trouble ??= 'The server is not answering.';
    draw();
  }, LATE_MILLIS);
  try {
    await readServer();
    connection.trouble = undefined;
    checkWrites();
    loadSettings(viewedOwner());
  } catch (error) {
    connection.trouble = messageOf(error);
  }
  clearTimeout(late);
  isReading = false;
  draw();
}

async function poll() {
  try {
    await refresh();
  } finally {
    setTimeout(poll, POLL_MILLIS);
  }
}

for (const field of FIELDS) field.addEventListener('input', () => changeView({[field.id]: field.value}));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
document.addEventListener('visibilitychange', refresh);
document.addEventListener('selectionchange', () => selection.holdsBack && getSelection()?.isCollapsed && draw());
addEventListener('serverchanged', refresh);
onRedraw(draw);
draw();
poll();
