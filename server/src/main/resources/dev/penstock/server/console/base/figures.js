// Numbers as people read them.

const WHOLE = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const SHORT = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

export const whole = number => WHOLE.format(number);
export const short = number => SHORT.format(number);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;
export const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

export function bytes(number) {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, number)) / 10));
  const scaled = number / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

export function duration(seconds) {
  const [size, unit] = [
    [86400, 'd'],
    [3600, 'h'],
    [60, 'min'],
  ].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return seconds < 1 ? '< 1 s' : `${whole(seconds / size)} ${unit}`;
}

/** More exact than `duration`, for how long a statement takes. */
export function elapsed(seconds) {
  if (seconds < 1) {
    return `${Math.round(seconds * 1000)} ms`;
  }
  return seconds < 120 ? `${seconds.toFixed(1)} s` : duration(seconds);
}
