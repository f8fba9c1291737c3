// The families of ClickHouse's types that a table or a chart treats differently.

const bare = type => type.replace(/^(LowCardinality\(|Nullable\(|SimpleAggregateFunction\(\w+, )+/, '');

export const isInteger = type => /^U?Int\d/.test(bare(type));
export const isNumeric = type => isInteger(type) || /^(B?Float|Decimal)/.test(bare(type));

/** 'time', 'date' or 'number', or nothing for a type whose values have no place on an axis. */
export function axisKind(type) {
  if (bare(type).startsWith('Date')) {
    return bare(type).startsWith('DateTime') ? 'time' : 'date';
  }
  return isNumeric(type) ? 'number' : undefined;
}
