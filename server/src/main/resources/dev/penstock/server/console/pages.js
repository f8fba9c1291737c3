// The console's pages, each at the address `#/name`, or `#/name/database/table` for one pipeline.
//
// `open(pipeline)` returns `{title, root, refresh(pipeline), focus(), close()}`, of which the functions are optional.
// `refresh` is called after every poll of the server. A page with a `label` is listed in the sidebar.

import {present} from './client/monitor.js';
import {lettersPage} from './letters/page.js';
import {newPipelinePage} from './new-pipeline/page.js';
import {pipelinePage} from './pipeline/page.js';
import {queriesPage} from './queries/page.js';
import {rebuildsPage} from './rebuilds/page.js';
import {sqlPage} from './sql/page.js';

export const PAGES = [
  {name: 'pipelines', open: pipelinePage},
  {name: 'sql', label: 'SQL', open: sqlPage, opensUnconnected: true},
  {name: 'letters', label: 'Dead letters', open: lettersPage, count: () => present.letterCount},
  {name: 'queries', label: 'Queries', open: queriesPage},
  {name: 'rebuilds', label: 'Rebuilds', open: rebuildsPage},
  {name: 'new', open: newPipelinePage},
];
