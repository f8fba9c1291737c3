// The last minutes of one pipeline, as this tab has seen them.

export const STAGES = ['poll', 'decode', 'views', 'write', 'commit'];

const KEPT_SECONDS = 600;

/** Rows land in blocks, so a rate is taken over several samples. */
const RATE_SECONDS = 5;
const STAGE_SECONDS = 30;

/** After a longer silence the chart shows a gap. */
const GAP_SECONDS = 15;

export class History {
  points = [];

  /** The counters since the last gap or restart, the oldest first. */
  #samples = [];

  add(seconds, stream, lag) {
    const last = this.#samples.at(-1);
    if (last && (seconds - last.seconds > GAP_SECONDS || stream.poll_seconds < last.poll_seconds)) {
      this.#samples = [];
      this.points.push({seconds: last.seconds + 0.001, rate: null, lag: null});
    }
    this.#samples = [
      ...this.#samples.filter(sample => seconds - sample.seconds <= STAGE_SECONDS),
      {...stream, seconds},
    ];
    this.points = [
      ...this.points.filter(point => seconds - point.seconds <= KEPT_SECONDS),
      {seconds, rate: this.rate('rows'), lag},
    ];
  }

  /** How fast a counter grows, or null until there are two samples. */
  rate(counter, window = RATE_SECONDS) {
    const last = this.#samples.at(-1);
    const first = this.#samples.findLast(sample => last.seconds - sample.seconds >= window) ?? this.#samples[0];
    return first.seconds === last.seconds
      ? null
      : Math.max(0, last[counter] - first[counter]) / (last.seconds - first.seconds);
  }

  /** Each stage's part of the consumers' time, or nothing while none has been measured. */
  shares() {
    const rates = STAGES.map(stage => this.rate(`${stage}_seconds`, STAGE_SECONDS) ?? 0);
    const total = rates.reduce((a, b) => a + b);
    return total > 0 ? STAGES.map((stage, index) => ({stage, share: rates[index] / total})) : [];
  }
}
