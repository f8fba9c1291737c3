// The statements that run on this node now, and the slow and failed ones of its query log.

import {element} from '../base/dom.js';
import {logPanel} from './log.js';
import {runningPanel} from './running.js';

export function queriesPage() {
  const panels = [runningPanel(), logPanel()];
  return {
    title: 'Queries',
    root: element(
      'div.stack.queries',
      {},
      element('h1', {}, 'Queries'),
      panels.map(panel => panel.root),
    ),
    refresh() {
      for (const panel of panels) {
        panel.refresh();
      }
    },
  };
}
