/** Which footage a search covers: one case or several, narrowed by camera or by source. */

import { attempt, get } from "./api.js";
import { find, say, showList, slotsOf } from "./dom.js";
import { count, joined, pageZone, setPageZone } from "./format.js";

/** @import { Case, SearchResult } from "#api" */

/** @typedef {{id: number | string, name: string, detail?: string}} Choice */

const SOURCES_SHOWN = 50;

export class SearchScope {
  #dialog = find("dialog#scope-dialog");
  #slots = slotsOf(this.#dialog, { all: "button", filter: "input" });
  /** @type {Pick<Case, "id" | "name" | "time_zone">[]} */
  #known = JSON.parse(find("#own-cases").textContent);
  #cases = new Set(this.#known.map(({ id }) => id).filter((id) => id === pageCase()));
  /** @type {Set<string>} */
  #cameras = new Set();
  /** @type {Set<number>} */
  #videos = new Set();
  #latestLoad = 0;

  constructor() {
    find("#choose-scope").addEventListener("click", () => {
      this.#dialog.showModal();
      this.#load();
    });
    this.#slots.done.addEventListener("click", () => this.#dialog.close());
    this.#slots.all.addEventListener("click", () => {
      this.#widen();
      this.#slots.filter.dispatchEvent(new Event("input", { bubbles: true }));
    });
    this.#slots.filter.addEventListener("input", () => this.#load());
    // The dialog lies inside the search form, which Enter would send.
    this.#dialog.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
    });
    this.#summarise();
  }

  read() {
    return {
      case: [...this.#cases].map(String),
      camera: [...this.#cameras],
      in_video: [...this.#videos].map(String),
      time_zone: pageZone(),
    };
  }

  /** @param {SearchResult} search */
  write({ cases, filters, missing, time_zone }) {
    const stillOpen = this.#known.filter(({ id }) => cases.some((each) => each.id === id));
    this.#cases = new Set(stillOpen.map(({ id }) => id));
    this.#cameras = new Set(filters.camera.filter((name) => !missing.camera.includes(name)));
    this.#videos = new Set(filters.in_video.filter((id) => !missing.in_video.includes(id)));
    const gone = [
      ...missing.camera.map((name) => `the camera “${name}”`),
      ...(missing.in_video.length ? [count(missing.in_video.length, "chosen source")] : []),
    ].join(", ");
    say(find("#scope-missing"), gone && `No longer in the library, and so unticked: ${gone}.`);
    setPageZone(time_zone);
    this.#summarise();
  }

  #widen() {
    this.#cameras.clear();
    this.#videos.clear();
    this.#summarise();
  }

  #chosenCases() {
    return this.#known.filter(({ id }) => this.#cases.has(id));
  }

  #summarise() {
    const names = this.#chosenCases().map(({ name }) => name);
    const narrowed = joined(
      [...this.#cameras].join(", "),
      this.#videos.size && count(this.#videos.size, "chosen source"),
    );
    say(find("#scope-summary"), joined(names.join(", "), narrowed || "All footage"));
    find("#zones-differ").hidden = this.#chosenCases().every((it) => it.time_zone === pageZone());
    this.#slots.all.disabled = !narrowed;
  }

  async #load() {
    const thisLoad = ++this.#latestLoad;
    const cases = this.#known.map(({ id, name, time_zone }) => ({ id, name, detail: time_zone }));
    this.#offer("cases", cases, this.#cases);
    const search = encodeURIComponent(this.#slots.filter.value);
    /** @param {number} id */
    const contents = (id) =>
      Promise.all([
        get(`cases/${id}/`),
        get(`videos/?case=${id}&search=${search}&page_size=${SOURCES_SHOWN}`),
      ]);
    await attempt(async () => {
      const answers = await Promise.all([...this.#cases].map(contents));
      if (thisLoad !== this.#latestLoad) return;
      const cameras = new Set([...answers.flatMap(([{ cameras }]) => cameras), ...this.#cameras]);
      const videos = answers.flatMap(([, page]) => page.results);
      const more = answers.some(([, page]) => page.next) && "There are more. Filter to find them.";
      this.#offer(
        "cameras",
        [...cameras].map((name) => ({ id: name, name })),
        this.#cameras,
      );
      this.#offer(
        "videos",
        videos.map(({ id, path, camera }) => ({ id, name: path, detail: camera })),
        this.#videos,
      );
      say(this.#slots["cameras-note"], cameras.size ? "" : "No camera has been named.");
      say(this.#slots["videos-note"], videos.length ? more || "" : "There is no such footage.");
    }, this.#slots.error);
  }

  /**
   * @param {"cases" | "cameras" | "videos"} list
   * @param {Choice[]} choices
   * @param {Set<number | string>} chosen Changed as boxes are ticked.
   */
  #offer(list, choices, chosen) {
    showList(this.#slots[list], choices, "#scope-choice", (row, choice) => {
      const { box, name, detail } = slotsOf(row, { box: "input" });
      say(name, (name.title = choice.name));
      say(detail, choice.detail ?? "");
      box.checked = chosen.has(choice.id);
      // To the API no case means every case, which is not what unticking the last one asks for.
      box.disabled = list === "cases" && box.checked && chosen.size === 1;
      box.oninput = () => {
        if (box.checked) chosen.add(choice.id);
        else chosen.delete(choice.id);
        if (list === "cases") this.#casesChanged();
        this.#summarise();
      };
    });
  }

  #casesChanged() {
    // Cameras and sources chosen before would shut out a new case, or belong to one that has gone.
    this.#widen();
    this.#load();
  }
}

/** The id of the case that the page is in, or 0 for someone who has none. */
export function pageCase() {
  return Number(document.body.dataset.case);
}
