// The latest answer to a query that a page repeats.

export class Polled {
  /** Missing until the first answer. After a failure it is as it last was. */
  value;
  error = '';

  #load;
  #changed;
  #turn = 0;
  #isLoading = false;

  constructor(load, changed) {
    this.#load = load;
    this.#changed = changed;
  }

  /** Asks again, unless an answer is still due. */
  refresh() {
    return this.#isLoading ? undefined : this.reload();
  }

  /** Asks again because the question has changed, and ignores the answers that are still due. */
  async reload() {
    const turn = ++this.#turn;
    this.#isLoading = true;
    const outcome = await this.#load().then(
      value => ({value, error: ''}),
      error => ({error: error.message}),
    );
    if (turn === this.#turn) {
      this.#isLoading = false;
      Object.assign(this, outcome);
      this.#changed();
    }
  }
}
