// Shows the page that the address names, and keeps it up to date.

import {element, update} from './dom.js';
import {editorPage} from './editor.js';
import {lettersPage} from './letters.js';
import {currentPlace, pipelineLink} from './links.js';
import {keyOf, listen, present, start} from './monitor.js';
import {pipelinePage} from './pipeline.js';
import {sidebar} from './sidebar.js';
import {welcomePage} from './welcome.js';

/** A page is `{title, root, refresh(pipeline), close()}`, and lasts while its key does. */
let shown = {};

function choose({page, database, name}) {
  const named = present.pipelines?.find(pipeline => pipeline.key === keyOf(database, name));
  if (page === 'sql') {
    return {kind: 'sql', open: editorPage};
  }
  if (!present.pipelines) {
    return {kind: 'loading', open: () => ({title: 'Connecting', root: element('p.quiet', {}, 'Connecting…')})};
  }
  if (page === 'letters') {
    return {kind: 'letters', pipeline: named, open: lettersPage};
  }
  const pipeline = named ?? present.pipelines[0];
  if (!pipeline) {
    return {kind: 'welcome', open: welcomePage};
  }
  if (!named) {
    // Or a new table that sorts first would take this one's place under the pointer.
    history.replaceState(null, '', pipelineLink(pipeline));
  }
  return {kind: 'pipeline', pipeline, open: pipelinePage};
}

function render() {
  const {kind, pipeline, open} = choose(currentPlace());
  const key = kind + (pipeline?.key ?? '');
  if (key !== shown.key) {
    shown.close?.();
    shown = {key, ...open(pipeline)};
    document.title = `${shown.title} · Penstock`;
    document.getElementById('page').replaceChildren(shown.root);
  }
  shown.refresh?.(pipeline);
  update(document.getElementById('sidebar'), sidebar(kind, pipeline));
  update(
    document.getElementById('outage'),
    present.failure !== '' &&
      element(
        'p.banner.bad',
        {role: 'alert'},
        `${present.failure} What is shown may be out of date. The console keeps trying.`,
      ),
  );
}

addEventListener('hashchange', render);
listen(render);
render();
start();
