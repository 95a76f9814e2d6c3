/** The date and time fields of parts/moment.html. They hold wall-clock times with no zone. */

import { find } from "./dom.js";
import { offsetIfAmbiguous, pageZone, wallClock } from "./format.js";

/** @param {HTMLInputElement} input A time of day, whose hour may lack its leading zero. */
export function readTime(input) {
  return input.value.replace(/^\d:/, "0$&");
}

export class MomentField {
  #required = false;

  /**
   * @param {ParentNode} root
   * @param {string} name
   * @param {{endsRange?: boolean}} [options] A date alone then means the end of that day.
   */
  constructor(root, name, { endsRange = false } = {}) {
    const inputs = find(`[data-moment="${name}"]`, root).querySelectorAll("input");
    this.date = inputs[0];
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

  /**
   * Take the other field's date, until this one is given a date of its own.
   * @param {MomentField} leader
   */
  followDateOf(leader) {
    let follows = true;
    leader.date.addEventListener("focus", () => (follows = this.date.value === leader.date.value));
    leader.date.addEventListener("input", () => {
      if (follows) this.setDate(leader.date.value);
    });
  }

  /** ISO 8601 for the server, or "" when blank. */
  read() {
    const time = readTime(this.time);
    return time ? `${this.date.value}T${time}` : this.date.value;
  }

  /** @param {string} date */
  setDate(date) {
    this.date.value = date;
    this.#update();
  }

  /** @param {?(string | number)} moment */
  write(moment, zone = pageZone()) {
    let { date, time } = moment ? wallClock(moment, zone) : { date: "", time: "" };
    if (moment && time === "00:00:00") {
      time = "";
      if (this.endsRange) date = wallClock(new Date(moment).getTime() - 1, zone).date;
    }
    this.time.value = moment && time ? time + offsetIfAmbiguous(moment, zone) : "";
    this.setDate(date);
  }
}
