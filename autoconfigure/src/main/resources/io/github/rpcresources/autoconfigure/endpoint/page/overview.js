// The first view: what is wrong, the methods that matter, and then everything that there are figures for.

import {findings, headline} from './advice.js';
import {batchingCard} from './batching.js';
import {callersCard} from './callers.js';
import {byId, render} from './dom.js';
import {groupsCard} from './groups.js';
import {jobsCard} from './jobs.js';
import {methodsTable} from './methods.js';
import {isRecalled} from './moment.js';
import {overridesCard} from './overrides.js';
import {poolCards} from './pools.js';
import {figures} from './readings.js';
import {recalledHeadline, recalledMethods, recalledTiles} from './recalled.js';
import {runningCard} from './running.js';
import {threadCards} from './threads.js';
import {tiles} from './tiles.js';
import {showTimeline} from './timeline.js';
import {unsentCard} from './unsent.js';

export function showOverview() {
  const {advice, cpu, streams} = figures();
  const isOfReading = !isRecalled();
  render(byId('advice'), isOfReading ? headline() : recalledHeadline());
  render(byId('tiles'), isOfReading ? tiles() : recalledTiles());
  render(byId('period'), isOfReading ? 'in the last minute' : 'in that minute');
  render(byId('methods'), isOfReading ? methodsTable() : recalledMethods());
  render(byId('more-advice'), isOfReading && findings(advice.slice(1), 'more'));
  render(byId('who'), isOfReading && [overridesCard(), callersCard()]);
  showTimeline();
  render(
    byId('tables'),
    isOfReading && [
      runningCard(cpu.runningCalls),
      poolCards(),
      jobsCard(),
      groupsCard(),
      unsentCard(streams.methods),
      batchingCard(),
      threadCards(),
    ],
  );
}
