// The socket to the host. It reconnects by itself, and never sends a request twice.

/**
 * @typedef {[depth: number, html: string, isTable: boolean]} ChatNode
 * @typedef {{turn: number, verdict: string, comment: string}} Feedback
 * @typedef {object} State
 * @property {string} title
 * @property {boolean} scripted
 * @property {boolean} speaks
 * @property {boolean} working
 * @property {boolean} ended
 * @property {boolean} [replay]
 * @property {number} [pages] How many the presenter has turned in all.
 * @property {number} [callsEnded]
 * @property {number} [rate] The microphone's, in Hz.
 * @property {string} [notice]
 * @property {string[]} [suggestions]
 * @property {Feedback[]} [feedback]
 * @typedef {{first: number, nodes: ChatNode[], state: State | null}} Update
 * @typedef {"open" | "lost" | "full" | "ended"} Status
 * @typedef {object} Listener
 * @property {(update: Update) => void} update
 * @property {(frame: ArrayBuffer) => void} sound
 * @property {(status: Status) => void} status
 */

const ENDED = 4000;
const FULL = 4001;
const LONGEST_PAUSE_MS = 8000;
const MOST_UNSENT_BYTES = 128_000;
const KEY_NAME = `callboard ${location.pathname}`;

/** @type {WebSocket} */
let socket;
/** @type {Listener} */
let listener;
/** Those who wait for replies, which come in order. @type {((reply: any) => void)[]} */
const waiting = [];
let failures = 0;
let timer = 0;
let ended = false;
let key = "";

/** Take the key that this browser has for the link, or with `fresh` make another. */
function chooseKey(fresh = false) {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    key = (!fresh && localStorage.getItem(KEY_NAME)) || key;
    localStorage.setItem(KEY_NAME, key);
  } catch {
    // Where storage is blocked, the conversation lasts until a reload.
  }
}

/** @param {Listener} given */
export function connect(given) {
  listener = given;
  chooseKey();
  reconnect();
  addEventListener("online", reconnect);
}

export function startAgain() {
  chooseKey(true);
  reconnect();
}

/** Replace the socket. One that a sleeping phone has lost can look open for minutes. */
export function reconnect() {
  if (ended) return;
  clearTimeout(timer);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
    giveUpWaiting();
  }
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    socket.send(JSON.stringify({ type: "hello", key }));
    socket.addEventListener("message", onFirstMessage, { once: true });
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return listener.sound(data);
    const message = JSON.parse(data);
    if (message.reply) waiting.shift()?.(message.reply);
    else listener.update(message);
  };
  socket.onclose = onClose;
}

function onFirstMessage() {
  failures = 0;
  listener.status("open");
}

/** @param {CloseEvent} event */
async function onClose({ code }) {
  giveUpWaiting();
  // A refused socket does not say why, but the page's own address does.
  ended = code === ENDED || (failures > 0 && (await fetch("").catch(() => null))?.status === 404);
  listener.status(ended ? "ended" : code === FULL ? "full" : "lost");
  timer = setTimeout(reconnect, Math.min(250 * 2 ** failures++, LONGEST_PAUSE_MS));
}

function giveUpWaiting() {
  const refused = "The connection dropped. Check whether that arrived before you try again.";
  for (const resolve of waiting.splice(0)) resolve({ refused });
}

/**
 * Send a request and return its reply. Throws an Error in words for the visitor.
 * @param {object} request
 * @returns {Promise<Record<string, string>>}
 */
export async function ask(request) {
  if (socket.readyState === WebSocket.CONNECTING) {
    await new Promise((resolve) => {
      for (const name of ["open", "close"]) socket.addEventListener(name, resolve);
    });
  }
  if (socket.readyState !== WebSocket.OPEN) {
    throw new Error(ended ? "This link has ended." : "There is no connection to the host.");
  }
  socket.send(JSON.stringify(request));
  const reply = await new Promise((resolve) => waiting.push(resolve));
  if (reply.refused) throw new Error(reply.refused);
  return reply;
}

/** Send speech, unless it would arrive too late to be of use. @param {ArrayBuffer} samples */
export function speak(samples) {
  if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MOST_UNSENT_BYTES) {
    socket.send(samples);
  }
}
