// A thumb and a comment for each answer.

import { ask } from "./connection.js";
import { attempt, byId, textWithinLimit } from "./elements.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("comment-dialog"));
const box = /** @type {HTMLTextAreaElement} */ (byId("comment"));
const buttons = /** @type {HTMLTemplateElement} */ (byId("rating")).content;

/** @type {import("./connection.js").Feedback[]} */
let given = [];
let commentedTurn = 0;

/** @param {number} turn */
function feedbackOn(turn) {
  return given.find((one) => one.turn === turn) ?? { turn, verdict: "", comment: "" };
}

/** Give each new answer its buttons, and show what the host has stored. @param {typeof given} stored */
export function showFeedback(stored) {
  const changed = JSON.stringify(stored) !== JSON.stringify(given);
  given = stored;
  for (const row of document.querySelectorAll(changed ? ".rate" : ".rate:empty")) {
    if (!row.firstChild) row.append(buttons.cloneNode(true));
    const { verdict, comment } = feedbackOn(Number(row.getAttribute("data-turn")));
    const [good, wrong, , quote] = row.children;
    good.ariaPressed = String(verdict === "good");
    wrong.ariaPressed = String(verdict === "wrong");
    quote.textContent = comment;
  }
}

/** @param {HTMLButtonElement} pressed One of an answer's buttons. */
export async function rate(pressed) {
  const earlier = feedbackOn(Number(pressed.parentElement?.dataset.turn));
  if (pressed.value === "comment") {
    if (commentedTurn !== earlier.turn) box.value = earlier.comment; // an unsent one is kept
    commentedTurn = earlier.turn;
    dialog.showModal();
  } else {
    const verdict = earlier.verdict === pressed.value ? "" : pressed.value;
    await ask({ type: "rate", ...earlier, verdict });
  }
}

byId("comment-cancel").onclick = () => dialog.close();
byId("comment-form").onsubmit = (event) => {
  event.preventDefault();
  attempt(async () => {
    await ask({ type: "rate", ...feedbackOn(commentedTurn), comment: textWithinLimit(box) });
    dialog.close();
  }, byId("comment-problem"));
};
