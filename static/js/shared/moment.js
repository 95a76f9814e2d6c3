/** The date and time fields of parts/moment.html. They hold wall-clock times with no zone. */

import { find } from "./dom.js";
import { wallClock } from "./format.js";

export class MomentField {
  #required = false;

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
    for (const input of inputs) input.addEventListener("input", () => this.#update());
    this.#update();
  }

  #update() {
    this.date.classList.toggle("blank", !this.date.value);
    // A time with no date would be ignored without a word, so the form refuses it.
    this.date.required = this.#required || this.time.value !== "";
  }

  require() {
    this.#required = true;
    this.#update();
  }

  /** ISO 8601 for the server, or "" when blank. */
  read() {
    const time = this.time.value.replace(/^\d:/, "0$&");
    return time ? `${this.date.value}T${time}` : this.date.value;
  }

  /** @param {string} date */
  setDate(date) {
    this.date.value = date;
    this.#update();
  }

  /** @param {?string} moment */
  write(moment) {
    let { date, time } = moment ? wallClock(moment) : { date: "", time: "" };
    if (moment && time === "00:00:00") {
      time = "";
      if (this.endsRange) date = wallClock(Date.parse(moment) - 1).date;
    }
    this.time.value = time;
    this.setDate(date);
  }
}
