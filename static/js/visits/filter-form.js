/** The filters of the page of people and vehicles, to and from the parameters of its address. */

import { find, say } from "../shared/dom.js";
import { MomentField, readTime } from "../shared/moment.js";

const OF_PEOPLE = ["lower", "bag"];

export class FilterForm {
  element = find("form#filters");
  #moments = {
    from: new MomentField(this.element, "from"),
    to: new MomentField(this.element, "to", { endsRange: true }),
  };
  #controls = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([
    ...this.element.querySelectorAll("[name]"),
  ]);

  /** @returns {Record<string, string>} A filter that is not in use is "". */
  read() {
    this.#adapt();
    const values = this.#controls.map((control) => [control.name, valueIn(control)]);
    const { from, to } = this.#moments;
    return { ...Object.fromEntries(values), from: from.read(), to: to.read() };
  }

  /** @param {URLSearchParams} parameters */
  write(parameters) {
    for (const control of this.#controls) {
      const value = parameters.get(control.name) ?? "";
      if (control instanceof HTMLSelectElement) offer(control, [value]);
      if (control.type === "checkbox") control.checked = value === control.value;
      else control.value = value;
    }
    for (const [name, field] of Object.entries(this.#moments)) field.restore(parameters.get(name));
    this.#adapt();
  }

  /** @param {string[]} names */
  offerCameras(names) {
    offer(find("select[name=camera]", this.element), names);
  }

  #adapt() {
    const isVehicle = !["", "person"].includes(find("select[name=kind]", this.element).value);
    say(find("#upper-name"), isVehicle ? "Colour" : "Colour above");
    for (const control of this.#controls) {
      control.disabled = isVehicle && OF_PEOPLE.includes(control.name);
      control.classList.toggle("chosen", Boolean(valueIn(control)));
    }
  }
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function valueIn(control) {
  if (control.disabled) return "";
  if (control instanceof HTMLSelectElement) return control.value;
  return control.type === "checkbox" && !control.checked ? "" : readTime(control);
}

/**
 * Whatever a link asks for is shown, so that no filter is at work unseen.
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function offer(select, values) {
  const known = new Set([...select.options].map(({ value }) => value));
  select.append(...values.filter((value) => !known.has(value)).map((it) => new Option(it, it)));
}
