// The console's addresses. None holds a statement, so no link can make one run.

export const pageLink = (page, table) =>
  `#/${[page, ...(table ? [table.database, table.name] : [])].map(encodeURIComponent).join('/')}`;

export const pipelineLink = pipeline => pageLink('pipelines', pipeline);
export const lettersLink = pipeline => pageLink('letters', pipeline);

export function currentPlace() {
  try {
    const [, page, database, name] = location.hash.split('/').map(decodeURIComponent);
    return {page, database, name};
  } catch {
    return {page: location.hash};
  }
}
