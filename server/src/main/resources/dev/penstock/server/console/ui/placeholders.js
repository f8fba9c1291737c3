// What stands in for a page that cannot be shown.

import {element} from '../base/dom.js';
import {pipelineLink} from '../base/links.js';

export const connectingPage = () => ({title: 'Connecting', root: element('p.quiet', {}, 'Connecting…')});

export const notFoundPage = reason => ({
  title: 'Not found',
  root: element(
    'section.card.empty',
    {},
    element('h1', {}, 'Not found'),
    element('p.quiet', {}, reason),
    element('p', {}, element('a', {href: pipelineLink()}, 'Go to the pipelines')),
  ),
});
