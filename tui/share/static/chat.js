// Keeps the chat equal to the host's list of nodes, of which only the end changes.

import { byId, parse } from "./elements.js";
import { unsort, withControls } from "./tables.js";

const NEAR_THE_END = 60; // pixels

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

/**
 * Scroll down as the chat grows. A visitor's page stops with their question at the top, so that
 * they read a long answer from its start. Nobody scrolls a projector, so Watch goes to the end.
 */
export function follow() {
  following = true;
  const question = isWatching ? null : chat.querySelector(":scope > .you:nth-last-child(2)");
  if (!question) scrollTo(0, document.documentElement.scrollHeight);
  else if (question.getBoundingClientRect().top > 0) question.scrollIntoView();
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
  nodes.push({ depth, html, element });
}

addEventListener("scroll", () => {
  const left = document.documentElement.scrollHeight - innerHeight - scrollY;
  following = left < NEAR_THE_END || (following && scrollY >= scrolledTo);
  scrolledTo = scrollY;
});
new ResizeObserver(() => following && follow()).observe(document.body);
