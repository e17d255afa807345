// The table of scheduled methods and listeners.

import {cores, duration, failed, mostTime} from './columns.js';
import {format} from './format.js';
import {card, ownerLink} from './parts.js';
import {figures} from './readings.js';
import {figure, minor, table, text} from './table.js';

export function jobsCard() {
  return card(
    'jobs',
    'Jobs',
    'scheduled methods and listeners, in the last minute',
    table(figures().jobs, {
      id: 'jobs',
      sort: '-Cores',
      firstRows: 5,
      empty: 'None has run. A listener shows once Spring observes it.',
      columns: [
        text(
          'Job',
          row => row.name,
          name => ownerLink({kind: 'job', name}),
        ),
        cores,
        figure('Runs a second', row => row.runsPerSecond, format.count),
        failed,
        minor(duration('p50')),
        duration('p99'),
        minor(figure('Allocated a run', row => row.allocatedBytesPerRun, format.bytes)),
        minor(figure('Running now', row => row.running, format.count)),
        {...mostTime, style: 'text not-on-phone'},
      ],
    }),
  );
}
