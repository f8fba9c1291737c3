// Gives unknown keys columns in a whole pipeline, and fills those from the topic.

import {element, update} from '../base/dom.js';
import {pageLink} from '../base/links.js';
import {onCluster, quoteName, quoteTable} from '../base/quoting.js';
import {clusterName} from '../client/cluster.js';
import {isInner, keyOf, present} from '../client/monitor.js';
import {command, query} from '../client/server.js';
import {startRebuild} from '../rebuilds/rebuild.js';
import {highlighted} from '../sql/highlight.js';
import {checkbox, field, problem, textInput} from '../ui/pieces.js';

/** Returns the outcome for an action. */
export async function addColumns(pipeline, keys) {
  const targets = targetsOf(present.tables.get(pipeline.key));
  const isReplicated = targets.some(({engine}) => /^(Replicated|Shared)/.test(engine));
  const plan = {
    pipeline,
    cluster: isReplicated ? await clusterName() : undefined,
    columns: keys.map(({key, type}) => ({name: key, type})),
    rebuilds: true,
  };
  if (!(await alterOnceAgreed(plan))) {
    return undefined;
  }
  const added = keys.length === 1 ? `${keys[0].key} is added` : `${keys.length} columns are added`;
  if (!plan.rebuilds) {
    return `${added}, for new messages.`;
  }
  try {
    const ended = [];
    for (const target of await thoseWithColumn(targets, keys[0].key)) {
      ended.push(await startRebuild(target));
    }
    if (ended.includes(false)) {
      location.hash = pageLink('rebuilds');
      return `${added}, and the past rows are being rebuilt.`;
    }
    return ended.length > 0
      ? `${added}, and the past rows are rebuilt.`
      : `${added}. No table has past rows to rebuild.`;
  } catch (error) {
    return {warning: `${added} for new messages, but the past rows are not rebuilt. ${error.message}`};
  }
}

/** The first tables behind the views that store rows. A rebuild of those covers the tables that they feed. */
function targetsOf(table) {
  const found = table.dependencies_table.flatMap((name, index) => {
    const view = present.tables.get(keyOf(table.dependencies_database[index], name));
    const target = view && present.tables.get(keyOf(view.target_database, view.target_table));
    if (!target || target.engine === 'Kafka') {
      return [];
    }
    return target.total_rows === null
      ? targetsOf(target)
      : [isInner(target.name) ? {...view, engine: target.engine} : target];
  });
  return [...new Set(found)];
}

async function thoseWithColumn(tables, name) {
  const rows = await query('SELECT database, table FROM system.columns WHERE name = {name:String}', {name});
  return tables.filter(each => rows.some(row => row.database === each.database && row.table === each.name));
}

function statementsOf({pipeline, cluster, columns}) {
  const alter = `ALTER TABLE ${quoteTable(pipeline)}${onCluster(cluster)}`;
  const additions = columns.map(({name, type}) => `\nADD COLUMN IF NOT EXISTS ${quoteName(name)} ${type}`);
  return [
    // Or the messages of older schemas, which lack the field, would be bad.
    ...(pipeline.stream.format === 'AvroConfluent'
      ? [`${alter}\nMODIFY SETTING input_format_avro_allow_missing_fields = 1`]
      : []),
    `${alter}${additions.join(',')} CASCADE`,
  ];
}

/** Resolves to whether the columns were added. An error, such as a misspelled type, leaves the dialog open. */
function alterOnceAgreed(plan) {
  return new Promise(resolve => {
    const dialog = element('dialog.add-columns', {'aria-label': 'Add columns'});
    let isAltering = false;
    let failure = '';

    async function submit(event) {
      event.preventDefault();
      if (isAltering) {
        return;
      }
      [isAltering, failure] = [true, ''];
      show();
      try {
        for (const statement of statementsOf(plan)) {
          await command(statement);
        }
        dialog.remove();
        resolve(true);
      } catch (error) {
        [isAltering, failure] = [false, error.message];
        show();
      }
    }

    function show() {
      update(
        dialog,
        element(
          'form',
          {onsubmit: submit},
          element('h2', {}, plan.columns.length === 1 ? 'Add a column' : `Add ${plan.columns.length} columns`),
          element('p.quiet', {}, 'One commit changes the Kafka table, each view that passes rows on, and its target.'),
          element(
            'div.fields',
            {},
            plan.columns.map(column => field(column.name, textInput(column, 'type', show, {required: true}))),
          ),
          element('pre.well', {}, highlighted(statementsOf(plan).join(';\n'))),
          element('label.check', {}, checkbox(plan, 'rebuilds', show), 'Then rebuild the past rows from the topic'),
          problem(failure),
          element(
            'div.buttons',
            {},
            element('button', {type: 'button', disabled: isAltering, onclick: () => dialog.close()}, 'Cancel'),
            element(
              'button.primary',
              {'aria-disabled': isAltering && 'true'},
              plan.rebuilds ? 'Add and rebuild' : 'Add',
            ),
          ),
        ),
      );
    }

    // A statement that is under way cannot be taken back, so Escape must wait for its outcome.
    dialog.onclose = () => {
      if (isAltering) {
        dialog.showModal();
      } else {
        dialog.remove();
        resolve(false);
      }
    };
    show();
    document.body.append(dialog);
    dialog.showModal();
  });
}
