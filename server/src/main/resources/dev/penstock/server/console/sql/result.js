// What one statement gave, as a table or as a chart.

import {element, update} from '../base/dom.js';
import {counted} from '../base/figures.js';
import {tabs} from '../ui/actions.js';
import {ChartView} from './chart-view.js';
import {downloadCsv} from './csv.js';
import {highlighted} from './highlight.js';
import {resultTable} from './table.js';

/** How results with the same columns were last shown, so that a query that is run again keeps its chart. */
const preferences = new Map();

export class ResultCard {
  #header = element('header');
  #body = element('div');
  root = element('section.card.result', {}, this.#header, this.#body);
  #caption;
  #chart;

  constructor({title, line}) {
    this.#caption = () => [element('span.line', {}, `Line ${line}`), element('code.title', {}, highlighted(title))];
    this.#head('Running…');
  }

  fail(message) {
    this.#head('Failed');
    this.#body.append(element('pre.error', {role: 'alert'}, message));
    this.root.scrollIntoView({block: 'nearest'});
  }

  show(result, seconds) {
    const facts = `${summary(result)} · ${seconds.toFixed(3)} s`;
    if (result.rows) {
      this.#showRows(result, facts);
    } else {
      this.#head(facts);
      update(this.#body, result.text && element('pre.scroll', {tabindex: 0}, result.text));
    }
  }

  close() {
    this.#chart?.close();
    this.#chart = undefined;
  }

  #showRows(result, facts) {
    const columns = JSON.stringify([result.names, result.types]);
    const preference = preferences.get(columns) ?? {view: 'Table'};
    preferences.set(columns, preference);
    const choose = view => {
      preference.view = view;
      this.#showRows(result, facts);
    };
    this.#head(
      facts,
      element('button', {onclick: () => downloadCsv(result)}, 'Download CSV'),
      tabs(['Table', 'Chart'], preference.view, choose),
    );
    this.close();
    this.#chart = preference.view === 'Chart' ? new ChartView(result, preference) : undefined;
    this.#body.replaceChildren(this.#chart?.root ?? resultTable(result));
  }

  #head(facts, ...buttons) {
    update(
      this.#header,
      this.#caption(),
      element('div.buttons', {}, element('span.quiet.summary', {}, facts), buttons),
    );
  }
}

function summary({rows, text, isCut, writtenRows}) {
  if (rows) {
    return isCut ? `Only the first ${counted(rows.length, 'row')}` : counted(rows.length, 'row');
  }
  if (text && isCut) {
    return 'Only the start';
  }
  return writtenRows > 0 ? `${counted(writtenRows, 'row')} written` : 'Done';
}
