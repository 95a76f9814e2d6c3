/** Adding to a track: a suggested visit or track, someone who is pointed at, or a drawn box. */

import { attempt, send } from "../shared/api.js";
import { find, say, slotsOf } from "../shared/dom.js";
import { span } from "../shared/format.js";
import { bindKeys } from "../shared/shortcuts.js";
import { BoxEditor } from "../viewer/box-editor.js";
import { Offers } from "../viewer/offers.js";
import { frameAt } from "../viewer/timeline.js";
import { paint } from "../viewer/viewport.js";
import { endFrames, hasBoxOn } from "./steps.js";
import { nearbyVisits, otherTracks, showSuggestions } from "./suggestions.js";

/** How far the page moves on after each drawn box. */
const STRIDE_SECONDS = 0.5;

export class CarryingOn {
  #panel = find("#carrying-on");
  #slots = slotsOf(this.#panel, { preview: "canvas" });
  /** @type {?number} The frame whose exact picture is on show. */
  #frame = null;

  /**
   * @param {import("./saving.js").TrackSaver} saver
   * @param {import("../viewer/player.js").Player} player
   * @param {() => void} onToggle
   */
  constructor(saver, player, onToggle) {
    this.saver = saver;
    this.player = player;
    this.onToggle = onToggle;
    this.editor = new BoxEditor(player.screen.viewport, find("#new-box"), () => this.#showChoice());
    this.offers = new Offers(this.editor);
    this.offers.onLoad = () => this.#showChoice();
    find("#carry-on").addEventListener("click", () => this.#open());
    find("#stop-carrying-on").addEventListener("click", () => this.#toggle(false));
    find("#place-box").addEventListener("click", () => this.editor.takeHold());
    find("#add-box").addEventListener("click", () => this.#addChoice());
    bindKeys(this.#panel, {
      home: () => player.show(endFrames(saver.track).first),
      end: () => player.show(endFrames(saver.track).last),
    });
  }

  get isOpen() {
    return !this.#panel.hidden;
  }

  /** @param {?number} frame Null while the video plays or a picture is fetched. */
  setFrame(frame) {
    const { id, visit_count: visits } = this.player.video;
    this.#frame = frame;
    this.offers.clear();
    if (frame !== null && this.isOpen && visits) this.offers.load({ video: id, frame });
    this.#showChoice();
  }

  /** The track has changed, or the panel has opened. */
  async refresh() {
    if (!this.isOpen) return;
    const { track } = this.saver;
    /** @type {Parameters<typeof showSuggestions>[1]} */
    const actions = {
      look: ({ frame, box }) => {
        this.player.show(frame);
        this.editor.set(box);
        this.editor.viewport.reveal(box);
      },
      join: ({ joins }) => this.#addStretch("join", joins),
    };
    this.#showChoice();
    showSuggestions(nearbyVisits(track), actions);
    await attempt(async () => {
      const others = await otherTracks(track);
      if (track === this.saver.track) showSuggestions([...nearbyVisits(track), ...others], actions);
    });
  }

  /** @param {boolean} isOpen */
  #toggle(isOpen) {
    this.#panel.hidden = !isOpen;
    find("#main").classList.toggle("carrying-on", isOpen);
    this.editor.viewport.element.classList.toggle("drawable", isOpen);
    this.editor.set(null);
    this.setFrame(this.#frame);
    say(find("#track-error"), "");
    this.onToggle();
  }

  #open() {
    this.#toggle(true);
    const [{ first, last }, { frame }] = [endFrames(this.saver.track), this.player];
    if (hasBoxOn(this.saver.track, frame))
      this.player.show(frame === first && first < last ? first - 1 : last + 1);
  }

  #showChoice() {
    const { preview, prompt, choice } = this.#slots;
    const box = this.#frame === null ? null : this.editor.box;
    const visit = this.offers.taken?.visit;
    const refusal = box ? this.#refusal() : "";
    if (box) paint(preview, find("#viewport canvas"), box);
    preview.hidden = !box;
    prompt.hidden = Boolean(box);
    const whole = visit && `Their visit, ${span([visit.start, visit.end])}`;
    const what = box && (whole ?? `This box alone, on frame ${this.#frame}`);
    say(choice, refusal || what, refusal && "warning");
    this.editor.element.classList.toggle("taken", Boolean(visit));
    find("button#add-box").disabled = !box || Boolean(refusal);
  }

  #refusal() {
    const [own, other] = [this.saver.track.kind, this.offers.taken?.visit.kind];
    if (hasBoxOn(this.saver.track, this.#frame))
      return "The track has a box on this frame. If that is wrong, first cut it off.";
    return other && other !== own ? `That is a ${other}, and the track is of a ${own}.` : "";
  }

  async #addChoice() {
    const { saver, player } = this;
    const [frame, box] = [this.#frame, this.editor.box?.join()];
    if (this.offers.taken) return this.#addStretch("extend", { frame, box });
    if (frame === null) return;
    const way = frame < endFrames(saver.track).first ? -1 : 1;
    if (
      !(await saver.save(() => send("POST", `${saver.path}extend/`, { frame, box, by_hand: true })))
    )
      return;
    // The box stays, to be nudged and added again.
    const next = frameAt(player.timeline, player.timeline.times[frame] + way * STRIDE_SECONDS);
    player.show(next === frame ? frame + way : next);
  }

  /**
   * Add, and then show the seam, which is what needs checking.
   * @param {"join" | "extend"} action
   * @param {object} fields
   */
  async #addStretch(action, fields) {
    const { saver } = this;
    if (!(await saver.save(() => send("POST", `${saver.path}${action}/`, fields)))) return;
    this.editor.set(null);
    const added = saver.track.additions.findLast((each) => each.is_yours);
    if (added)
      this.player.show(added.last_frame < saver.track.frame ? added.last_frame : added.first_frame);
  }
}
