// Keeps the chat equal to the host's list of nodes, of which only the end changes.

import { byId, parse } from "./elements.js";
import { unsort, withControls } from "./tables.js";

const NEAR_THE_END = 60; // pixels
const PAGE_SHARE = 0.7; // of the window, since the header and the footer cover some

const chat = byId("chat");
const isWatching = document.documentElement.matches(".watch");
/** @type {{depth: number, html: string, element: Element}[]} */
const nodes = [];
let following = true;
let scrolledTo = 0;

/** @param {import("./connection.js").Update} update */
export function apply({ first, nodes: given, state }) {
  given.forEach(([depth, html, isTable], offset) => {
    const index = first + offset;
    // After a reconnection most are here already, and keep their sorting and the focus.
    if (nodes[index]?.html === html && nodes[index].depth === depth) return;
    cutTo(index);
    add(depth, html, isTable);
  });
  if (state) cutTo(first + given.length);
  byId("welcome").hidden = nodes.length > 0;
}

/** Return the index of the innermost node that holds an element. @param {Element} element */
export function indexOf(element) {
  return nodes.findLastIndex((node) => node.element.contains(element));
}

/** Scroll down as the chat grows, and stop with the question at the top to show an answer's start. */
export function follow() {
  following = true;
  // A greeting and a saved response have no question.
  const question = chat.querySelector(":scope > :is(.you:nth-last-child(2), .agent:only-child)");
  if (!question) scrollTo(0, document.documentElement.scrollHeight);
  else if (question.getBoundingClientRect().top > 0) question.scrollIntoView();
}

/** Scroll by screenfuls, as the presenter did in the terminal. @param {number} count */
export function turnPages(count) {
  if (!count) return;
  following = false;
  scrollBy(0, count * innerHeight * PAGE_SHARE);
}

function sayIfMoreIsBelow() {
  byId("more").style.visibility = pixelsBelow() < NEAR_THE_END ? "hidden" : "";
}

function pixelsBelow() {
  return document.documentElement.scrollHeight - innerHeight - scrollY;
}

/** @param {number} length */
function cutTo(length) {
  for (const { element } of nodes.splice(length)) element.remove();
}

/**
 * @param {number} depth
 * @param {string} html
 * @param {boolean} isTable
 */
function add(depth, html, isTable) {
  let element = parse(html);
  let parent = nodes.findLast((node) => node.depth < depth)?.element ?? chat;
  if (element.matches("tbody")) {
    parent = /** @type {Element} */ (parent.querySelector("table"));
    unsort(parent);
  } else if (isTable) {
    element = withControls(element, nodes.length);
  }
  parent.append(element);
  following ||= isWatching && element.matches(".you"); // nobody scrolls a projector back
  nodes.push({ depth, html, element });
}

addEventListener("scroll", () => {
  following = pixelsBelow() < NEAR_THE_END || (following && scrollY >= scrolledTo);
  scrolledTo = scrollY;
  sayIfMoreIsBelow();
});
new ResizeObserver(() => {
  if (following) follow();
  sayIfMoreIsBelow();
}).observe(document.body);
