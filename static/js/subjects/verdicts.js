/** Changing verdicts from a subject's page, with a way back. */

import { find, say, slotsOf } from "../shared/dom.js";
import { outbox } from "../shared/outbox.js";

/** @import { SubjectHit } from "#api" */

/**
 * @param {string} subject Its id.
 * @param {{id: number}} hit
 */
export const hitPath = (subject, { id }) => `subjects/${subject}/hits/${id}/`;

/** @param {SubjectHit} hit */
export const ownOpinion = (hit) => hit.judgements.find((each) => each.is_yours);

/**
 * @param {string} subject Its id.
 * @param {SubjectHit[]} hits A sighting, and its repeats.
 * @param {"confirmed" | "rejected"} verdict
 * @param {string} done What to tell the user.
 */
export function giveVerdict(subject, hits, verdict, done) {
  const slots = slotsOf(find("#last-change"));
  for (const hit of hits) outbox.put(hitPath(subject, hit), { verdict });
  say(slots.done, done);
  find("#last-change").hidden = false;
  slots.undo.onclick = () => {
    for (const hit of hits) {
      outbox.put(hitPath(subject, hit), { verdict: ownOpinion(hit)?.verdict ?? "" });
    }
    find("#last-change").hidden = true;
  };
}
