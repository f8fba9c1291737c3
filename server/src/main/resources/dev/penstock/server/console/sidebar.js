// The links to the pages, and every pipeline at a glance.

import {element} from './dom.js';
import {short} from './figures.js';
import {EDITOR, lettersLink, pipelineLink} from './links.js';
import {present} from './monitor.js';
import {currentUser, signOut} from './sign-in.js';

export function sidebar(kind, chosen) {
  const link = (href, isCurrent, ...content) =>
    element('a.entry', {href, 'aria-current': isCurrent && 'page'}, content);
  return [
    element('a.brand', {href: pipelineLink()}, element('img', {src: 'console/icon.svg', alt: ''}), 'Penstock'),
    link(EDITOR, kind === 'sql', element('span.label', {}, 'SQL')),
    link(
      lettersLink(),
      kind === 'letters',
      element('span.label', {}, 'Dead letters'),
      present.letterCount > 0 && element('span.count', {}, short(present.letterCount)),
    ),
    element('h2', {}, 'Pipelines'),
    element(
      'div.pipelines',
      {},
      present.pipelines?.length === 0 &&
        link(pipelineLink(), kind === 'welcome', element('span.label', {}, 'Create the first')),
      present.pipelines?.map(pipeline =>
        link(pipelineLink(pipeline), kind === 'pipeline' && pipeline === chosen, summary(pipeline)),
      ),
    ),
    element(
      'footer',
      {},
      element('span.label', {}, currentUser() ? `${currentUser()} at ${location.host}` : location.host),
      currentUser() && element('button.plain', {onclick: signOut}, 'Sign out'),
    ),
  ];
}

function summary({database, name, state, history, lag}) {
  const doing = state === 'running' ? `${short(Math.round(history.rate('rows') ?? 0))} rows/s` : state;
  return [
    element(`span.dot.${state}`),
    element(
      'span.label',
      {title: `${database}.${name}`},
      database !== 'default' && element('span.database', {}, database + '.'),
      name,
      element('small', {}, state === 'idle' ? doing : `${doing} · lag ${short(lag)}`),
    ),
  ];
}
