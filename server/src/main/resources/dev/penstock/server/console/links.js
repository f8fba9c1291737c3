// The console's addresses. None holds a statement, so no link can make one run.

export const EDITOR = '#/sql';

const address = (page, table) =>
  '#/' + [page, ...(table ? [table.database, table.name] : [])].map(encodeURIComponent).join('/');

export const pipelineLink = pipeline => address('pipelines', pipeline);
export const lettersLink = pipeline => address('letters', pipeline);

export function currentPlace() {
  try {
    const [, page, database, name] = location.hash.split('/').map(decodeURIComponent);
    return {page, database, name};
  } catch {
    return {};
  }
}
