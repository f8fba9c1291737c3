// The second step: the broker's topics, and the newest messages of the chosen one.

import {element, update} from '../base/dom.js';
import {counted, short} from '../base/figures.js';
import {Polled} from '../client/polled.js';
import {dropdown, field, problem, showChosenOptions, textInput} from '../ui/pieces.js';
import {infer, newestMessages} from './broker.js';
import {adoptColumns, chooseTopic} from './draft.js';
import {footer, introduction, place, rawMessage} from './pieces.js';

const SHOWN_TOPICS = 100;

/** Those whose columns can be inferred. */
const FORMATS =
  `JSONEachRow AvroConfluent ProtobufConfluent JSONConfluent CSV CSVWithNames TSV TSVWithNames JSONAsString
  LineAsString RawBLOB`.split(/\s+/);

export function topicStep(draft, {back, next}) {
  const choice = {search: '', format: draft.format || 'auto'};
  const list = element('div.topics');
  const sample = element('section.card.stack.sample');
  const end = element('div');
  const inspection = new Polled(() => inspect({...draft}, choice.format), refresh);

  function look() {
    Object.assign(inspection, {value: undefined, error: ''});
    inspection.reload();
    refresh();
  }

  function choose(topic) {
    chooseTopic(draft, topic);
    choice.format = 'auto';
    look();
    sample.scrollIntoView({block: 'nearest'});
  }

  /** Coming back from a later step keeps the columns as they were adjusted. */
  function proceed() {
    const {format, columns} = inspection.value.inferred;
    if (format !== draft.format) {
      draft.format = format;
      adoptColumns(draft, columns);
    }
    next();
  }

  function refresh() {
    update(list, topics(draft, choice.search, choose));
    update(sample, draft.topic ? messages(draft.topic, choice, inspection, look) : invitation());
    showChosenOptions(sample);
    update(end, footer(back, 'Next: columns', inspection.value?.inferred && proceed));
  }

  if (draft.topic) {
    inspection.reload();
  }
  const search = textInput(choice, 'search', refresh, {type: 'search', placeholder: 'Search'});
  const picker = element('section.card.stack', {}, field(counted(draft.topics.length, 'topic'), search), list);
  return {root: element('div.stack', {}, element('div.sides', {}, picker, sample), end), refresh};
}

/** Messages whose columns cannot be inferred are still shown, as they are. */
async function inspect(draft, format) {
  const outcome = await infer(draft, format).then(
    inferred => ({inferred}),
    error => ({obstacle: error.message}),
  );
  return {...outcome, messages: await newestMessages(draft, outcome.inferred)};
}

function topics(draft, search, choose) {
  const found = draft.topics.filter(({name}) => name.toLowerCase().includes(search.trim().toLowerCase()));
  return [
    found
      .slice(0, SHOWN_TOPICS)
      .map(({name, partitions, messages}) =>
        element(
          'button',
          {'aria-pressed': String(name === draft.topic), onclick: () => choose(name)},
          name,
          element('small', {}, `${counted(partitions, 'partition')} · ${short(messages)} messages`),
        ),
      ),
    found.length === 0 && element('p.quiet', {}, 'No topic is found.'),
    found.length > SHOWN_TOPICS && element('p.quiet', {}, `Search to see the other ${found.length - SHOWN_TOPICS}.`),
  ];
}

const invitation = () =>
  element('div.empty', {}, introduction('Pick a topic', 'Its newest messages appear here, with their format.'));

function messages(topic, choice, {value, error}, look) {
  const detected = choice.format === 'auto' && value?.inferred ? `Detected: ${value.inferred.format}` : 'Detect';
  const formats = [['auto', detected], ...FORMATS.map(format => [format])];
  return [
    element(
      'header',
      {},
      introduction(topic, value || error ? 'The newest messages' : 'Reading messages…'),
      element('div.buttons', {}, field('Format', dropdown(choice, 'format', formats, look))),
    ),
    problem(error || value?.obstacle),
    (error || value?.obstacle) && element('p', {}, element('button', {onclick: look}, 'Look again')),
    value?.messages.length > 0 &&
      element('div.scroll.stack', {tabindex: 0, role: 'region', 'aria-label': 'Messages'}, value.messages.map(message)),
  ];
}

function message(row) {
  const facts = [place(row), row._time, row._key_text && `key ${row._key_text.slice(0, 100)}`];
  const fields = row.fields.map(([name, text]) => [element('span.quiet', {}, `${name}: `), `${text ?? 'NULL'}  `]);
  return element(
    'article.message',
    {},
    element('small.quiet', {}, facts.filter(Boolean).join(' · ')),
    row._is_text || fields.length === 0 ? rawMessage(row) : element('pre.well', {}, fields),
  );
}
