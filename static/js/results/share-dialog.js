/** Making, listing and revoking the links for people with no account. */

import { attempt, get, send } from "../shared/api.js";
import { copyText } from "../shared/clipboard.js";
import { find, say, showList, slotsOf } from "../shared/dom.js";
import { clockTime, joined } from "../shared/format.js";

/** @param {string} search Its id. */
export function openShares(search) {
  const dialog = find("#share-dialog");
  const { form, days, make, list, status, error } = slotsOf(dialog);
  const path = `searches/${search}/shares/`;

  /** @type {(slots: Record<string, any>, share: import("../shared/types.js").Share) => void} */
  const fill = (slots, share) => {
    const expired = Date.parse(share.expires) <= Date.now();
    const expiry = `${expired ? "Expired" : "Works until"} ${clockTime(share.expires)}`;
    const dead = Boolean(share.revoked) || expired;
    say(slots.state, share.revoked ? "Revoked" : expiry, dead ? "" : "good");
    say(slots.made, joined(`Made ${clockTime(share.created)}`, share.created_by));
    slots.url.value = share.url ?? "";
    slots.url.hidden = slots.copy.hidden = slots.revoke.hidden = dead;
    slots.url.onfocus = () => slots.url.select();
    slots.copy.onclick = () => copyText(share.url, slots.copy);
    slots.revoke.onclick = async () => {
      await change(() => send("DELETE", `${path}${share.id}/`));
      make.focus();
    };
  };

  /** @param {() => Promise<unknown>} [action] */
  const change = (action) =>
    attempt(async () => {
      await action?.();
      const shares = await get(path);
      showList(list, shares, "#share-link", fill);
      say(status, shares.length ? "" : "No links have been made for this search.");
    }, error);

  form.onsubmit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    make.disabled = true;
    let made;
    await change(async () => (made = await send("POST", path, { days: Number(days.value) })));
    make.disabled = false;
    (find(`[data-key="${made?.id}"] [data-slot=copy]`, list) ?? make).focus();
  };
  say(status, "Loading…");
  dialog.showModal();
  change().then((loaded) => loaded || say(status, ""));
}
