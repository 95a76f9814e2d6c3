/** The date and time fields of parts/moment.html. They hold wall-clock times with no zone. */

import { find } from "./dom.js";
import { offsetIfAmbiguous, pageZone, wallClock } from "./format.js";

/** @param {HTMLInputElement} input A time of day, whose hour may lack its leading zero. */
export function readTime(input) {
  return input.value.replace(/^\d:/, "0$&");
}

/** @param {string} date */
function dayAfter(date) {
  const next = new Date(`${date}T12:00Z`);
  next.setUTCDate(next.getUTCDate() + 1);
  return next.toJSON()?.slice(0, 10) ?? "";
}

export class MomentField {
  #required = false;
  /** @type {?[string, string]} The date and time that a proposal has covered. */
  #covered = null;
  #offset = "";

  /**
   * @param {ParentNode} root
   * @param {string} name
   * @param {object} [options]
   * @param {boolean} [options.endsRange] A date alone then means the end of that day.
   * @param {boolean} [options.needsTime] A date alone is then refused.
   */
  constructor(root, name, { endsRange = false, needsTime = false } = {}) {
    const inputs = find(`[data-moment="${name}"]`, root).querySelectorAll("input");
    this.date = inputs[0];
    this.time = inputs[1];
    this.endsRange = endsRange;
    for (const input of inputs) {
      input.addEventListener("input", () => {
        this.#covered = null; // what is typed over a proposal stays
        this.#update();
      });
    }
    this.needsTime = needsTime;
    // An offset that told two like hours apart would shift the hour on a date in another season.
    this.date.addEventListener("input", () => {
      this.time.value = this.time.value.replace(this.#offset, "");
      this.#offset = "";
    });
    this.#update();
  }

  #update() {
    this.date.classList.toggle("blank", !this.date.value);
    // A time with no date would be ignored without a word, so the form refuses it.
    this.date.required = this.#required || this.time.value !== "";
    this.time.required = this.needsTime && (this.#required || this.date.value !== "");
  }

  require() {
    this.#required = true;
    this.#update();
  }

  /**
   * Take the other field's date, or the next if this time of day is earlier than that field's,
   * until this one is given a date of its own.
   * @param {MomentField} leader
   */
  followDateOf(leader) {
    const implied = () => {
      const [from, to] = [leader, this].map(({ time }) => readTime(time));
      const isOvernight = leader.time.validity.valid && this.time.validity.valid && to && to < from;
      return isOvernight ? dayAfter(leader.date.value) : leader.date.value;
    };
    let follows = true;
    for (const input of [leader.date, leader.time, this.time]) {
      input.addEventListener("focus", () => (follows = this.date.value === implied()));
      input.addEventListener("input", () => follows && this.setDate(implied()));
    }
  }

  /** ISO 8601 for the server, or "" when blank. */
  read() {
    const [date, time] = [this.date.value, readTime(this.time)];
    if (time.startsWith("24")) return `${dayAfter(date)}T00${time.slice(2)}`;
    return time ? `${date}T${time}` : date;
  }

  /** @param {?string} text As `read` gave it. */
  restore(text) {
    const [date, time = ""] = (text ?? "").split("T");
    this.time.value = time;
    this.setDate(date);
  }

  /** @param {number} moment It covers what was typed, until it is withdrawn. */
  propose(moment) {
    this.#covered ??= [this.date.value, this.time.value];
    this.write(moment);
  }

  withdraw() {
    if (this.#covered) [this.date.value, this.time.value] = this.#covered;
    this.#covered = null;
    this.#update();
  }

  /** @param {string} date */
  setDate(date) {
    this.date.value = date;
    this.#update();
  }

  /** @param {?(string | number)} moment */
  write(moment, zone = pageZone()) {
    let { date, time } = moment ? wallClock(moment, zone) : { date: "", time: "" };
    if (moment && time === "00:00:00" && !this.needsTime) {
      time = "";
      if (this.endsRange) date = wallClock(new Date(moment).getTime() - 1, zone).date;
    }
    this.#offset = moment && time ? offsetIfAmbiguous(moment, zone) : "";
    this.time.value = time + this.#offset;
    this.setDate(date);
  }
}
