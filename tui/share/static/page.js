// Shows the host's state around the chat, and turns keys and clicks into requests.

import { apply, follow, indexOf, turnPages } from "./chat.js";
import { ask, connect, reconnect, speak, startAgain } from "./connection.js";
import { attempt, button, byId, textWithinLimit } from "./elements.js";
import { rate, showFeedback } from "./feedback.js";
import { openMicrophone, play, wakeSpeaker } from "./sound.js";

const LONGEST_ANNOUNCEMENT = 1000; // characters
const DRAFT_NAME = `callboard draft ${location.pathname}`;
const STATUS_NOTICES = {
  open: "",
  lost: "The connection to the host is lost. Trying again…",
  full: "Too many browsers have this link open. Trying again…",
  ended: "This link has ended.",
};

const box = /** @type {HTMLTextAreaElement} */ (byId("message"));
/** @type {import("./connection.js").State} */
let state = { title: "", scripted: false, speaks: false, working: false, ended: false };
let listening = false;
let sending = false;
/** @type {(() => void) | null} */
let closeMicrophone = null;

/** @param {typeof state} next */
function show(next) {
  const earlier = state;
  state = next;
  if (next.title !== earlier.title) document.title = byId("title").textContent = next.title;
  const { scripted, replay, speaks, working, ended } = next;
  const shown = { scripted, replay, working, ended, sound: speaks, call: speaks };
  for (const [id, visible] of Object.entries(shown)) byId(id).hidden = !visible;
  byId("chat").ariaBusy = String(working);
  byId("chat").classList.toggle("over", ended);
  byId("send").ariaDisabled = String(working || ended);
  if (next.notice !== earlier.notice) byId("notice").textContent = next.notice ?? "";
  if (!byId("suggestions").firstChild) {
    const choices = (next.suggestions ?? []).map((value) => Object.assign(button(value), { value }));
    byId("suggestions").append(...choices);
  }
  if (earlier.title && next.callsEnded !== earlier.callsEnded) endCall();
  if (earlier.title) turnPages((next.pages ?? 0) - (earlier.pages ?? 0));
  showFeedback(next.feedback ?? []);
  if (earlier.title) announce();
}

/** Tell a screen reader of the whole answer once, and not of each word as it streams in. */
function announce() {
  const words = state.working ? "The agent is working." : latestAnswer();
  if (byId("announcement").textContent !== words) byId("announcement").textContent = words;
}

function latestAnswer() {
  const parts = document.querySelectorAll("#chat > .agent:last-child > :not(h2, .rate, .speech)");
  // Unlike textContent, innerText keeps cells and paragraphs apart.
  const texts = Array.from(parts, (part) => /** @type {HTMLElement} */ (part).innerText);
  return texts.join("\n").slice(0, LONGEST_ANNOUNCEMENT);
}

/** @param {import("./connection.js").Status} status */
function showStatus(status) {
  byId("notice").textContent = STATUS_NOTICES[status] || (state.notice ?? "");
  if (status === "open") {
    if (listening) attempt(() => ask({ type: "listen", on: true }));
    return;
  }
  endCall();
  byId("working").hidden = true;
  if (status === "ended") byId("composer").hidden = byId("again").hidden = true;
}

/** @param {string} text */
async function send(text) {
  if (sending || !text.trim()) return false;
  sending = true;
  try {
    await ask({ type: "send", text });
  } finally {
    sending = false;
  }
  follow();
  return true;
}

/** The text leaves the box only once the host has it. */
async function sendTyped() {
  const text = textWithinLimit(box);
  if ((await send(text)) && box.value.startsWith(text)) {
    box.value = box.value.slice(text.length);
    keepDraft();
  }
}

function keepDraft(restoring = false) {
  try {
    if (restoring) box.value ||= sessionStorage.getItem(DRAFT_NAME) ?? "";
    sessionStorage.setItem(DRAFT_NAME, box.value);
  } catch {
    // Where storage is blocked, a reload loses the draft.
  }
}

/** @param {boolean} on */
async function listen(on) {
  wakeSpeaker();
  await ask({ type: "listen", on });
  listening = on;
  byId("sound").ariaPressed = String(on);
}

async function toggleCall() {
  if (closeMicrophone) {
    endCall();
    return ask({ type: "call", on: false });
  }
  wakeSpeaker();
  const close = await openMicrophone(state.rate ?? 16_000, speak);
  endCall(); // a second press may have opened it meanwhile
  closeMicrophone = close;
  byId("call").ariaPressed = "true";
  try {
    await listen(true);
    await ask({ type: "call", on: true });
  } catch (error) {
    endCall();
    throw error;
  }
}

function endCall() {
  closeMicrophone?.();
  closeMicrophone = null;
  byId("call").ariaPressed = "false";
}

/** @param {HTMLButtonElement} pressed A button among the messages. */
async function press(pressed) {
  if (pressed.closest(".rate")) return rate(pressed);
  if (pressed.matches(".play")) {
    wakeSpeaker();
    return ask({ type: "play", node: indexOf(pressed) });
  }
  // The button is about to go. On a phone, focus in the box would raise the keyboard.
  if ((await send(pressed.value)) && matchMedia("(pointer: fine)").matches) box.focus();
}

document.addEventListener("click", ({ target }) => {
  const pressed = /** @type {Element} */ (target).closest(".choices button, .rate button, .play");
  if (pressed) attempt(() => press(/** @type {HTMLButtonElement} */ (pressed)));
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !closeMicrophone) reconnect();
});
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  attempt(sendTyped);
};
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  attempt(sendTyped);
});
box.oninput = () => keepDraft();
byId("sound").onclick = () => attempt(() => listen(!listening));
byId("call").onclick = () => attempt(toggleCall);
byId("again").onclick = startAgain;

keepDraft(true);
connect({
  update(update) {
    apply(update);
    if (update.state) show(update.state);
  },
  sound: play,
  status: showStatus,
});
