// Shows the page that the address names, and keeps it up to date.

import {element, update} from './base/dom.js';
import {currentPlace, pipelineLink} from './base/links.js';
import {keyOf, listen, present, start} from './client/monitor.js';
import {PAGES} from './pages.js';
import {connectingPage, notFoundPage} from './ui/placeholders.js';
import {closeMenu, showSidebar} from './ui/sidebar.js';
import {welcomePage} from './welcome/page.js';

/** The open page, which lasts while its key does. */
let shown = {};

function choose(place) {
  const page = PAGES.find(({name}) => name === (place.page || 'pipelines'));
  if (!page) {
    return {name: 'unknown', open: () => notFoundPage('The console has no page at this address.')};
  }
  if (!present.pipelines && !page.opensUnconnected) {
    return {name: 'connecting', open: connectingPage};
  }
  if (place.database) {
    const key = keyOf(place.database, place.name);
    const pipeline = present.pipelines?.find(each => each.key === key);
    const reason = `There is no Kafka table ${place.database}.${place.name ?? ''} that you may see on this node.`;
    return pipeline ? {...page, pipeline} : {name: key, open: () => notFoundPage(reason)};
  }
  if (page.name !== 'pipelines') {
    return page;
  }
  const [pipeline] = present.pipelines;
  if (!pipeline) {
    return {name: 'welcome', open: welcomePage};
  }
  // The address must name it, or a new table that sorts first would take its place under the pointer.
  history.replaceState(null, '', pipelineLink(pipeline));
  return {...page, pipeline};
}

function render() {
  const {name, pipeline, open} = choose(currentPlace());
  const key = name + (pipeline?.key ?? '');
  if (key !== shown.key) {
    shown.close?.();
    shown = {key, ...open(pipeline)};
    document.title = `${shown.title} · Penstock`;
    document.getElementById('page').replaceChildren(shown.root);
    shown.focus?.();
  }
  shown.refresh?.(pipeline);
  showSidebar(PAGES, name, pipeline);
  const outage = `${present.failure} What is shown may be out of date. The console keeps trying.`;
  update(document.getElementById('outage'), present.failure !== '' && element('p.banner', {role: 'alert'}, outage));
}

addEventListener('hashchange', () => {
  closeMenu();
  // The next Tab then leads into the new page, and not through the rest of the sidebar.
  document.getElementById('page').focus({preventScroll: true});
  scrollTo(0, 0);
  render();
});
listen(render);
render();
start();
