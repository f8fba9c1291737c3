// The links to the pages, and every pipeline at a glance. On a narrow screen they fold into a menu.

import {element, update} from '../base/dom.js';
import {short} from '../base/figures.js';
import {pageLink, pipelineLink} from '../base/links.js';
import {present, redraw} from '../client/monitor.js';
import {currentCredentials, signIn, signOut} from '../client/sign-in.js';

const root = document.getElementById('sidebar');

export const closeMenu = () => root.classList.remove('open');

export function showSidebar(pages, shownName, shownPipeline) {
  update(
    root,
    element(
      'header',
      {},
      element('a.brand', {href: pipelineLink()}, element('img', {src: 'console/icon.svg', alt: ''}), 'Penstock'),
      element('button.menu', {'aria-expanded': String(root.classList.contains('open')), onclick: toggleMenu}, 'Menu'),
    ),
    pages
      .filter(page => page.label)
      .map(({name, label, count}) =>
        entry(
          pageLink(name),
          name === shownName,
          element('span.label', {}, label),
          count?.() > 0 && element('span.count', {}, short(count())),
        ),
      ),
    element('h2', {}, 'Pipelines'),
    element(
      'div.pipelines',
      {},
      entry(pageLink('new'), shownName === 'new', element('span.plus', {'aria-hidden': 'true'}, '+'), 'New pipeline'),
      present.pipelines?.map(pipeline =>
        entry(pipelineLink(pipeline), shownName === 'pipelines' && pipeline === shownPipeline, summary(pipeline)),
      ),
    ),
    element(
      'footer',
      {},
      element('span.label', {}, present.user?.name, element('small', {}, location.host)),
      currentCredentials()
        ? element('button', {onclick: signOut}, 'Sign out')
        : element('button', {onclick: signIn}, 'Sign in'),
    ),
  );
}

function toggleMenu() {
  root.classList.toggle('open');
  redraw();
}

const entry = (href, isCurrent, ...content) => element('a.entry', {href, 'aria-current': isCurrent && 'page'}, content);

function summary({database, name, state, counters, lag}) {
  const doing = state === 'running' ? `${short(Math.round(counters.rate('rows') ?? 0))} rows/s` : state;
  return [
    element(`span.dot.${state}`),
    element(
      'span.label',
      {},
      database !== 'default' && element('span.database', {}, `${database}.`),
      name,
      element('small', {}, state === 'idle' || state === 'unknown' ? doing : `${doing} · lag ${short(lag)}`),
    ),
  ];
}
