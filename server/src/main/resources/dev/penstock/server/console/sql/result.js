// What the editor's last statement gave, as a table or as a chart.

import {element} from '../base/dom.js';
import {counted, whole} from '../base/figures.js';
import {Chart} from '../ui/chart.js';
import {isNumeric, NULL, plot} from './plot.js';

/** Rows are drawn in batches, since a browser is slow to lay out thousands. */
const ROWS_AT_ONCE = 200;

export class ResultView {
  root = element(
    'section.card.result',
    {},
    element(
      'div.empty',
      {},
      element('h3', {}, 'Write a statement, or choose a table'),
      element(
        'p.quiet',
        {},
        'Several may be separated by semicolons. A result whose first column is a time or a name can be drawn as a chart.',
      ),
    ),
  );

  #chart;
  #wantsChart = false;

  wait() {
    this.#replace(element('p.quiet.working', {}, 'Running…'));
  }

  fail(text) {
    this.#replace(element('pre.error', {role: 'alert'}, text));
  }

  show(result, statementCount, seconds) {
    const redraw = wantsChart => () => {
      this.#wantsChart = wantsChart;
      this.show(result, statementCount, seconds);
    };
    const tab = (title, isChart) =>
      element('button', {'aria-pressed': String(isChart === this.#wantsChart), onclick: redraw(isChart)}, title);
    const facts = [
      statementCount > 1 && counted(statementCount, 'statement'),
      summary(result),
      `${seconds.toFixed(3)} s`,
    ];
    this.#replace(
      element(
        'header',
        {},
        element('span.quiet.summary', {}, facts.filter(fact => fact).join(' · ')),
        result.rows && element('div.tabs', {}, tab('Table', false), tab('Chart', true)),
      ),
    );
    if (result.text) {
      this.root.append(element('pre.scroll', {}, result.text));
    } else if (result.rows) {
      this.root.append(this.#wantsChart ? this.#draw(result) : table(result));
    }
  }

  #draw(result) {
    const {options, columns, remark} = plot(result);
    if (options) {
      this.#chart = new Chart({height: 320, ...options});
      this.#chart.show(columns);
    }
    return element('div', {}, this.#chart?.root, remark && element('p.quiet', {}, remark));
  }

  #replace(content) {
    this.#chart?.close();
    this.#chart = undefined;
    this.root.replaceChildren(content);
  }
}

function summary({rows, text, isCut, writtenRows}) {
  if (rows) {
    return isCut ? `The first ${counted(rows.length, 'row')}. The rest was not read` : counted(rows.length, 'row');
  }
  if (text) {
    return isCut && 'Only the start. The rest was not read';
  }
  return writtenRows > 0 ? `${counted(writtenRows, 'row')} written` : 'Done';
}

function table({names, types, rows}) {
  const classes = types.map(type => isNumeric(type) && 'number');
  const cell = (value, index) =>
    element('td', {class: classes[index]}, value === NULL ? element('span.quiet', {}, 'NULL') : value);
  const body = element('tbody');
  const more = element('button.wide', {onclick: extend});
  function extend() {
    body.append(
      ...rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(row => element('tr', {}, row.map(cell))),
    );
    more.textContent = `Show more (${whole(rows.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === rows.length;
  }
  extend();
  return element(
    'div.scroll',
    {},
    element(
      'table',
      {},
      element(
        'thead',
        {},
        element(
          'tr',
          {},
          names.map((name, index) => element('th', {class: classes[index]}, name, element('small', {}, types[index]))),
        ),
      ),
      body,
    ),
    more,
  );
}
