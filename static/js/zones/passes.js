/** Who passed through a zone: the filters, the cards, and what was not looked at. */

import { API, framePage } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { MomentField, readTime } from "../shared/moment.js";
import { PagedList } from "../shared/paged-list.js";
import { VisitCards } from "../visits/cards.js";
import { coveredText, headline, lengthOfPass, wayOf } from "./wording.js";

/** @import { PassPage, Zone, ZonePass } from "#api" */

const WAITING_MS = 5000;
const LEAD_SECONDS = 1;

export class Passes {
  element = find("#passes");
  /** @type {(pass?: ZonePass) => void} Told which card is pointed at. */
  onPoint = () => {};
  #slots = slotsOf(find(".answer", this.element), { csv: "a" });
  #cards = new VisitCards(this.#slots.cards);
  #filter = find("form#pass-filter");
  #moments = {
    from: new MomentField(this.#filter, "from"),
    to: new MomentField(this.#filter, "to", { endsRange: true }),
  };
  #hours = [find("input[name=day_from]"), find("input[name=day_to]")];
  #kind = find("select[name=kind]");
  #way = find("select[name=way]");
  /** @type {ZonePass[]} */
  #shown = [];

  /** @param {Zone} zone */
  constructor(zone) {
    this.zone = zone;
    const path = /** @type {const} */ (`zones/${zone.id}/passes/`);
    this.list = new PagedList(path, (_, page) => this.#show(page));
    this.#readAddress();
    this.#filter.addEventListener("submit", (event) => event.preventDefault());
    this.#filter.addEventListener("input", () => {
      this.element.ariaBusy = "true";
      if (this.#filter.checkValidity()) this.refresh({ page: "" });
    });
    for (const name of ["pointerover", "focusin"]) {
      this.element.addEventListener(name, ({ target }) => {
        const card = /** @type {Element} */ (target).closest(".card");
        this.onPoint(this.#shown.find((pass) => card?.getAttribute("data-key") === keyOf(pass)));
      });
    }
  }

  /** @param {Record<string, string>} [more] */
  refresh(more = {}) {
    const [cameFrom = "", wentTo = ""] = this.#way.value.split(" ");
    const [dayFrom, dayTo] = this.#hours.map(readTime);
    const fields = {
      ...{ from: this.#moments.from.read(), to: this.#moments.to.read() },
      ...{ day_from: dayFrom, day_to: dayTo, kind: this.#kind.value },
      ...{ came_from: cameFrom, went_to: wentTo },
    };
    this.element.ariaBusy = "true";
    say(find("#page-error"), "");
    this.#slots.csv.href = `${API}${this.list.path}csv/?${new URLSearchParams(fields)}`;
    this.list.change({ ...fields, ...more });
  }

  #readAddress() {
    const asked = (/** @type {string} */ name) => this.list.parameters.get(name) ?? "";
    for (const [name, field] of Object.entries(this.#moments)) field.restore(asked(name));
    for (const field of [...this.#hours, this.#kind]) field.value = asked(field.name);
    const way =
      asked("came_from") && asked("went_to") && `${asked("came_from")} ${asked("went_to")}`;
    this.#showWays([], way);
  }

  /**
   * @param {PassPage["ways"]} ways
   * @param {string} chosen It stays on offer, even if nobody went that way.
   */
  #showWays(ways, chosen) {
    const counts = new Map(chosen ? [[chosen, 0]] : []);
    for (const way of ways) counts.set(`${way.came_from} ${way.went_to}`, way.count);
    const options = [...counts].sort().map(([id, number]) => {
      const [from, to] = id.split(" ");
      return { id, text: `${wayOf({ came_from: from, went_to: to })} (${number})` };
    });
    showList(this.#way, [{ id: "", text: "Any way" }, ...options], "#way", (option, each) =>
      Object.assign(option, { value: each.id, textContent: each.text }),
    );
    this.#way.value = chosen;
  }

  /** @param {PassPage} page */
  #show(page) {
    const { total, covered, notes } = this.#slots;
    const { coverage } = page;
    this.element.ariaBusy = this.#filter.checkValidity() ? null : "true";
    this.#shown = page.results;
    this.#showWays(page.ways, this.#way.value);
    say(total, headline(page, this.zone));
    say(covered, coveredText(coverage));
    notes.hidden = !coverage.notes.length;
    const noted = coverage.notes.map((note) => ({ ...note, id: note.video }));
    showList(notes, noted, "#source-note", (row, note) => {
      const slots = slotsOf(row, { source: "a" });
      say(slots.source, note.source);
      slots.source.href = `?${new URLSearchParams({ video: String(note.video) })}`;
      say(slots.reason, (note.looked_at === "none" ? "Not looked at. " : "") + note.reason);
    });
    this.#cards.show(
      page.results.map((pass) => ({
        visit: pass.visit,
        id: keyOf(pass),
        note: pass.visit.still === null ? wayOf(pass) : "",
        length: lengthOfPass(pass),
        stretch: { start: pass.start - LEAD_SECONDS, end: pass.end + LEAD_SECONDS },
        when: pass.recorded_start ?? undefined,
        link: framePage({ video: pass.visit.video, frame: pass.frame, box: pass.box }),
      })),
    );
    return coverage.waiting ? WAITING_MS : null;
  }
}

/** @param {ZonePass} pass */
function keyOf({ visit, start }) {
  return `${visit.id} ${start}`;
}
