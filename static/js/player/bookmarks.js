/** The case's bookmarks: adding one, their marks on the time bar, and their list. */

import { attempt, get, ROOT, send } from "../shared/api.js";
import { confirmWith, find, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime, count, joined, position } from "../shared/format.js";
import { note } from "./note.js";

/** @import { Bookmark } from "#api" */

const MOST_ON_THE_BAR = 1000;
const MOST_LISTED = 200;
/** While the video plays, a note is shown for this much playing to either side of its frame. */
const CAPTION_SECONDS = 1;

export class Bookmarks {
  /** @type {Bookmark[]} Those of the source that is open. */
  #own = [];
  #loads = 0;
  #listings = 0;
  #editor = find("dialog#bookmark-dialog");
  #list = find("dialog#bookmarks-dialog");
  #listSlots = slotsOf(this.#list, { search: "input" });

  /** @param {import("./camera-player.js").CameraPlayer} main */
  constructor(main) {
    this.main = main;
    main.on("open", () => {
      this.#draw([]);
      this.refresh();
    });
    main.addEventListener("move", () => this.#caption());
    find("#add-bookmark").addEventListener("click", () => this.#add());
    find("#list-bookmarks").addEventListener("click", async () => {
      main.pause();
      await this.#fillList();
      this.#list.showModal();
    });
    this.#listSlots.search.addEventListener("input", () => this.#fillList());
    this.#listSlots.close.addEventListener("click", () => this.#list.close());
    slotsOf(this.#editor).cancel.addEventListener("click", () => this.#editor.close());
  }

  /** Colleagues add them too. The page reports a lost connection. */
  async refresh() {
    const load = ++this.#loads;
    const asked = `video=${this.main.video.id}&page_size=${MOST_ON_THE_BAR}`;
    const page = await get(`bookmarks/?${asked}`).catch(() => null);
    if (page && load === this.#loads) this.#draw(page.results);
  }

  /** @param {Bookmark[]} own */
  #draw(own) {
    this.#own = own;
    showList(find("#bookmark-marks"), own, "#bookmark-mark", (mark, bookmark) => {
      mark.style.left = `${(100 * bookmark.frame) / Math.max(this.main.player.lastFrame, 1)}%`;
      mark.title = wording(bookmark);
      mark.onclick = () => this.#goTo(bookmark);
    });
    this.#caption();
  }

  #caption() {
    const { player, playing, speed } = this.main;
    const reach = CAPTION_SECONDS * Math.abs(speed);
    const here = this.#own.filter(({ frame, time }) =>
      playing ? Math.abs(time - player.time) <= reach : frame === player.frame,
    );
    say(find("#bookmark-caption"), here.map(wording).join("\n"));
  }

  #add() {
    const { main } = this;
    const { playing, player, video } = main;
    main.pause();
    const { frame } = player;
    const save = (/** @type {string} */ text) =>
      send("POST", "bookmarks/", { video: video.id, frame, note: text });
    this.#write("Bookmark this frame", joined(video.name, `frame ${frame}`), "", save);
    this.#editor.onclose = () => playing && player === main.player && player.resume();
  }

  /**
   * The dialog stays open, with its text, until that has been saved.
   * @param {string} title
   * @param {string} place
   * @param {string} text
   * @param {(text: string) => Promise<unknown>} save
   */
  #write(title, place, text, save) {
    const slots = slotsOf(this.#editor, { note: "input", save: "button" });
    say(slots.title, title);
    say(slots.place, place);
    say(slots.error, "");
    slots.note.value = text;
    this.#editor.onclose = null;
    find("form", this.#editor).onsubmit = async (event) => {
      event.preventDefault();
      slots.save.disabled = true;
      const isSaved = await attempt(() => save(slots.note.value), slots.error);
      slots.save.disabled = false;
      if (!isSaved) return;
      this.#editor.close();
      note("The bookmark is saved.");
      this.#showChange();
    };
    this.#editor.showModal();
  }

  async #showChange() {
    await Promise.all([this.refresh(), this.#list.open && this.#fillList()]);
  }

  async #fillList() {
    const [listing, { search, rows, amount, error }] = [++this.#listings, this.#listSlots];
    const asked = `case=${this.main.video.case}&search=${encodeURIComponent(search.value)}`;
    await attempt(async () => {
      const page = await get(`bookmarks/?${asked}&page_size=${MOST_LISTED}`);
      if (listing !== this.#listings) return;
      showList(rows, page.results, "#bookmark-row", (row, each) => this.#fillRow(row, each));
      const more = page.next && `The first ${MOST_LISTED} are listed. Search for the rest.`;
      say(amount, joined(count(page.count, "bookmark"), more));
    }, error);
  }

  /**
   * @param {HTMLElement} row
   * @param {Bookmark} bookmark
   */
  #fillRow(row, bookmark) {
    const slots = slotsOf(row, { link: "a" });
    const { id, video, frame, time, recorded, camera, source, author } = bookmark;
    const within = bookmark.kind === "video" ? position(time) : `frame ${frame}`;
    const place = joined(camera, recorded && clockTime(recorded), source, within);
    say(slots.text, bookmark.note || "No note");
    say(slots.place, joined(place, author));
    slots.link.href = `${ROOT}videos/${video}/?frame=${frame}`;
    slots.link.onclick = (event) => {
      // Stills and videos have different controls, and so need a page of their own.
      if (bookmark.kind !== this.main.video.kind || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#list.close();
      this.#goTo(bookmark);
    };
    slots.edit.hidden = !bookmark.can_edit;
    slots.edit.onclick = () =>
      this.#write("Change the note", place, bookmark.note, (text) =>
        send("PATCH", `bookmarks/${id}/`, { note: text }),
      );
    slots.delete.hidden = !bookmark.can_delete;
    slots.delete.onclick = async () => {
      if (!(await confirmWith("#delete-bookmark-dialog"))) return;
      if (!(await attempt(() => send("DELETE", `bookmarks/${id}/`), this.#listSlots.error))) return;
      this.#listSlots.search.focus();
      await this.#showChange();
    };
  }

  /** @param {Bookmark} bookmark */
  #goTo({ video, frame }) {
    this.main.go(() => ({ video, frame }), { playing: false });
  }
}

/** @param {Bookmark} bookmark */
function wording({ note: text, author }) {
  return text ? `${author}: ${text}` : `Bookmarked by ${author}`;
}
