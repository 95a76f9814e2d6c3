/** The screen of parts/redaction.html: it plays a stretch as it will leave, and takes changes. */

import { get } from "../shared/api.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { count, joined } from "../shared/format.js";
import { isSurveyed } from "../shared/status.js";
import { pointedAt } from "../viewer/geometry.js";
import { Player } from "../viewer/player.js";
import { Drawing } from "./drawing.js";
import { boxesOn, drawnOn, flip, isHidden } from "./plan.js";
import { RedactionScreen } from "./screen.js";
import { strokesOn } from "./strokes.js";

/** @import { Edits, Person, Plan } from "./plan.js" */

const GROUPS = { glimpses: "Doubtful figures", motion: "Other movement" };

/** @param {Person} person */
function nameOf({ id, basis, is_subject, is_candidate }) {
  if (basis === "glimpses" || basis === "motion") return GROUPS[basis];
  if (!is_subject) return `Person ${id}${is_candidate ? ", perhaps the subject" : ""}`;
  return basis === "thing" ? "The subject's box" : "The subject";
}

export class RedactionReview {
  /** @type {Plan} */
  #plan = { first_frame: 0, last_frame: 0, size: [1, 1], people: [] };
  /** @type {Edits} */
  #edits = { hidden: [], revealed: [], drawn: [] };
  /** @type {?Player} */
  #player = null;
  /** @type {RedactionScreen} */
  #screen = new RedactionScreen(
    () => this.#draw(),
    () => this.#drawing.editor.box ?? this.#inView()[0]?.box ?? null,
  );
  /** @type {Drawing} */
  #drawing;

  /** @param {(edits: Edits) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.#drawing = new Drawing(this.#screen, {
      redraw: () => this.#draw(),
      changed: () => this.#changed(),
      seek: (frame) => this.#seek(frame),
    });
    const { viewport } = this.#screen;
    viewport.element.addEventListener("click", (event) => {
      if (!event.shiftKey && !this.#drawing.hasDragged && !viewport.content.hidden)
        this.#pointAt(viewport.pointAt(event));
    });
  }

  /**
   * @param {number} videoId
   * @param {Plan} plan
   * @param {Partial<Edits>} edits
   */
  async show(videoId, plan, edits) {
    const [video, timeline] = await Promise.all([
      get(`videos/${videoId}/`),
      get(`videos/${videoId}/timeline/`),
    ]);
    if (!isSurveyed(video)) throw new Error("The video has not been read yet.");
    this.#player?.close();
    // The picture before must not be seen under this plan.
    this.#screen.viewport.content.hidden = true;
    this.#plan = plan;
    this.#edits = { hidden: [], revealed: [], drawn: [], ...structuredClone(edits) };
    this.#drawing.start(plan, this.#edits);
    this.#showDoubts();
    this.#player = new Player(this.#screen, video, timeline);
    this.#player.confine(plan.first_frame, plan.last_frame);
    await this.#player.show(plan.first_frame);
  }

  #showDoubts() {
    const { people } = this.#plan;
    find("#undecided").hidden = !people.some((each) => each.is_candidate);
    const rows = people.flatMap((each) => each.unsure ?? []).map(([id, last]) => ({ id, last }));
    find("#unsure").hidden = !rows.length;
    showList(find("#unsure-list"), rows, "#unsure-row", (row, { id, last }) => {
      const { seek } = slotsOf(row);
      say(seek, id === last ? `Frame ${id}` : `Frames ${id} to ${last}`);
      seek.onclick = () => this.#seek(id);
    });
  }

  /** @param {number} frame */
  async #seek(frame) {
    const player = this.#player;
    if (player?.playback.playing || player?.frame !== frame) await player?.show(frame);
  }

  /** Those on this frame who can be told apart, with the subject first. */
  #inView() {
    return this.#plan.people
      .filter(({ basis }) => !(basis in GROUPS))
      .flatMap((person) => boxesOn(person, this.#screen.frame).map((box) => ({ person, box })));
  }

  /**
   * A click only finds someone's button, since a stray one must not reveal anybody.
   * @param {{x: number, y: number}} point
   */
  #pointAt(point) {
    const drawn = this.#edits.drawn.flatMap((each) => {
      const box = drawnOn(each, this.#screen.frame);
      return box ? [{ each, box }] : [];
    });
    const [box, found] = [pointedAt(drawn, point), pointedAt(this.#inView(), point)];
    this.#drawing.select(box?.each ?? null);
    if (box) this.#drawing.editor.element.focus({ preventScroll: true });
    else if (found) {
      const row = find(`#people [data-key="${found.person.id}"]`);
      slotsOf(row).flip.focus();
    }
  }

  #changed() {
    this.#draw();
    this.onChange(this.#edits);
  }

  #draw() {
    const [plan, edits, { frame }] = [this.#plan, this.#edits, this.#screen];
    /** @type {import("./screen.js").Outline[]} */
    const outlines = this.#inView().map(({ person, box }) => ({
      box,
      label: person.is_subject ? "Subject" : String(person.id),
      state: this.#stateOf(person),
    }));
    for (const [at, drawn] of edits.drawn.entries()) {
      const box = drawnOn(drawn, frame);
      if (box) outlines.push({ box, label: `Box ${at + 1}`, state: "drawn" });
    }
    this.#screen.draw(plan.size, strokesOn(plan, edits, frame), outlines);
    this.#drawing.show();
    showList(find("#people"), plan.people, "#person-row", (row, person) => this.#fill(row, person));
    const others = plan.people.filter((each) => !each.is_subject);
    const hidden = others.filter((each) => each.basis === "person" && isHidden(each, edits)).length;
    const revealed = others.filter((each) => !isHidden(each, edits)).length;
    say(
      find("#people-count"),
      joined(`${count(hidden, "person", "people")} hidden`, revealed > 0 && `${revealed} revealed`),
      revealed ? "warning" : "",
    );
  }

  /** @param {Person} person */
  #stateOf(person) {
    if (isHidden(person, this.#edits)) return "hidden";
    return person.is_subject ? "subject" : "revealed";
  }

  /**
   * @param {HTMLElement} row
   * @param {Person} person
   */
  #fill(row, person) {
    const slots = slotsOf(row);
    const [name, state, { boxes }] = [nameOf(person), this.#stateOf(person), person];
    const action = state === "hidden" ? "Reveal" : "Hide";
    row.dataset.state = state;
    row.classList.toggle("absent", !boxesOn(person, this.#screen.frame).length);
    say(slots.name, name);
    say(
      slots.when,
      joined(
        state === "hidden" ? "Hidden" : "Shown",
        `frames ${boxes[0][0]} to ${boxes[boxes.length - 1][0]}`,
      ),
    );
    slots.seek.onclick = () => this.#seek(boxes[boxes.length >> 1][0]);
    say(slots.flip, action);
    slots.flip.ariaLabel = `${action} ${name.toLowerCase()}`;
    slots.flip.onclick = () => {
      flip(person, this.#edits);
      this.#changed();
    };
  }
}
