// The last few readings of one pipeline's counters, which give its present rates.

const STAGES = ['poll', 'decode', 'views', 'write', 'commit'];

/** Rows land in blocks, so a rate is taken over several samples. */
const RATE_SECONDS = 5;
const STAGE_SECONDS = 30;

export class Counters {
  /** Since the consumers last started, the oldest first. */
  #samples = [];

  add(seconds, stream) {
    const isRecent = sample => seconds - sample.seconds <= STAGE_SECONDS && sample.poll_seconds <= stream.poll_seconds;
    this.#samples = [...this.#samples.filter(isRecent), {...stream, seconds}];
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
