/** The date and time fields of parts/moment.html. They hold wall-clock times with no zone. */

import { find } from "./dom.js";
import { wallClock } from "./format.js";

export class MomentField {
  /**
   * @param {ParentNode} root
   * @param {string} name
   * @param {{endsRange?: boolean}} [options] A date alone then means the end of that day.
   */
  constructor(root, name, { endsRange = false } = {}) {
    const inputs = find(`[data-moment="${name}"]`, root).querySelectorAll("input");
    /** @type {HTMLInputElement} */
    this.date = inputs[0];
    /** @type {HTMLInputElement} */
    this.time = inputs[1];
    this.endsRange = endsRange;
    this.required = false;
    this.time.addEventListener("input", () => this.#requireDate());
  }

  /** A time with no date would be ignored without a word, so the form refuses it. */
  #requireDate() {
    this.date.required = this.required || this.time.value !== "";
  }

  require() {
    this.required = true;
    this.#requireDate();
  }

  /** ISO 8601 for the server, or "" when blank. */
  read() {
    const time = this.time.value.replace(/^\d:/, "0$&");
    return time ? `${this.date.value}T${time}` : this.date.value;
  }

  /** @param {?string} moment */
  write(moment) {
    let { date, time } = moment ? wallClock(moment) : { date: "", time: "" };
    if (moment && time === "00:00:00") {
      time = "";
      if (this.endsRange) date = wallClock(Date.parse(moment) - 1).date;
    }
    this.date.value = date;
    this.time.value = time;
    this.#requireDate();
  }
}
