/** Making a case, and changing its name, time zone, members and links. */

import { attempt, get, ROOT, send } from "../shared/api.js";
import { confirmWith, find, say, showList, slotsOf } from "../shared/dom.js";
import { offset, pageZone } from "../shared/format.js";
import { showLinks } from "../shared/links.js";

/** @import { Case } from "#api" */

const dialog = find("dialog#case-dialog");
const slots = slotsOf(dialog, { name: "input", zone: "input", username: "input", save: "button" });
slots.cancel.addEventListener("click", () => dialog.close());
slots.zones.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
// The browser suggests only zones that hold the field's text, so typing should replace it.
slots.zone.addEventListener("focus", () => slots.zone.select());

/** @param {?Case} existing */
function open(existing) {
  say(slots.title, existing ? "Case settings" : "New case");
  say(slots.save, existing ? "Save" : "Make the case");
  say(slots.error, "");
  slots.name.value = existing?.name ?? "";
  slots.zone.value = existing?.time_zone ?? pageZone();
  slots.membership.hidden = slots.sharing.hidden = slots.records.hidden = !existing;
  slots.hold.hidden = !existing?.on_hold;
  slots.log.setAttribute("href", `${ROOT}log/?case=${existing?.id}`);
  slots.username.value = "";
  if (!existing) slots.clocks.hidden = true;
  slots.form.onsubmit = async (event) => {
    event.preventDefault();
    // What is untouched is left out, as a colleague may have changed it since.
    const fields = {
      ...(slots.name.value !== existing?.name && { name: slots.name.value }),
      ...(slots.zone.value !== existing?.time_zone && { time_zone: slots.zone.value }),
    };
    const username = slots.username.value.trim();
    slots.save.disabled = await attempt(async () => {
      slots.save.disabled = true;
      if (existing && username) await send("POST", `cases/${existing.id}/members/`, { username });
      const saved = existing
        ? await send("PATCH", `cases/${existing.id}/`, fields)
        : await send("POST", "cases/", fields);
      location.assign(`${ROOT}?case=${saved.id}`);
    }, slots.error);
  };
  slots.save.disabled = false;
  dialog.showModal();
}

export function makeCase() {
  open(null);
}

/**
 * @param {Case} shown
 * @param {() => void} onChanged
 */
function showCorrections({ id, camera_corrections }, onChanged) {
  const cameras = Object.entries(camera_corrections).map(([id, seconds]) => ({ id, seconds }));
  slots.clocks.hidden = !cameras.length;
  showList(slots.corrections, cameras, "#member", (element, { id: camera, seconds }) => {
    const row = slotsOf(element);
    const remove = async () => {
      const none = { camera, shown: null, actual: null };
      showCorrections(await send("POST", `cases/${id}/correct/`, none), onChanged);
      slots.cancel.focus();
      onChanged();
    };
    say(row.name, `${camera}: ${offset(seconds)}`);
    say(row.remove, "Remove");
    row.remove.setAttribute("aria-label", `Remove the correction of ${camera}`);
    row.remove.onclick = () => attempt(remove, slots.error);
  });
}

/** @param {number} id */
async function showLiveLinks(id) {
  const path = /** @type {const} */ (`cases/${id}/shares/`);
  const shares = await get(path);
  const some = "Whoever has one of these needs no account to see what it holds.";
  say(slots.linked, shares.length ? some : "Nothing in this case is shared by a link.");
  showLinks(slots.links, shares, (share) =>
    attempt(async () => {
      await send("DELETE", `${path}${share.id}/`);
      slots.cancel.focus();
      await showLiveLinks(id);
    }, slots.error),
  );
}

/**
 * @param {number} id
 * @param {() => void} onChanged
 */
export async function editCase(id, onChanged) {
  const path = /** @type {const} */ (`cases/${id}/`);
  /** @param {() => Promise<unknown>} action */
  const change = (action) =>
    attempt(async () => {
      await action();
      showMembers((await get(path)).members);
      await showLiveLinks(id); // a member's links end as they leave
      slots.username.value = "";
      slots.username.focus();
    }, slots.error);
  /** @param {string} name */
  const remove = (name) => send("DELETE", `${path}members/${encodeURIComponent(name)}/`);
  /** @param {string} name */
  const leave = async (name) => {
    if ((await confirmWith("#leave-dialog")) && (await attempt(() => remove(name), slots.error)))
      location.assign(ROOT);
  };
  /** @param {string[]} names */
  const showMembers = (names) => {
    const members = names.map((name) => ({ id: name }));
    showList(slots.members, members, "#member", (element, { id: name }) => {
      const row = slotsOf(element);
      const own = name === document.body.dataset.user;
      say(row.name, own ? `${name} (you)` : name);
      say(row.remove, names.length === 1 ? "" : own ? "Leave" : "Remove");
      row.remove.setAttribute("aria-label", own ? "Leave this case" : `Remove ${name}`);
      row.remove.onclick = () => (own ? leave(name) : change(() => remove(name)));
    });
  };
  slots.invite.onsubmit = (event) => {
    event.preventDefault();
    change(() => send("POST", `${path}members/`, { username: slots.username.value }));
  };
  const [existing] = await Promise.all([get(path), showLiveLinks(id)]);
  showMembers(existing.members);
  showCorrections(existing, onChanged);
  open(existing);
}
