// Gives a table its buttons. The host sorts and writes the CSV, since it has the exact values.

import { ask } from "./connection.js";
import { attempt, button, parse } from "./elements.js";

/**
 * Return a table's element inside one that has its buttons.
 * @param {Element} element
 * @param {number} node Its index in the chat.
 */
export function withControls(element, node) {
  const table = /** @type {HTMLTableElement} */ (element.querySelector("table"));
  table.querySelectorAll("th").forEach((heading, column) => {
    const sorter = button(...heading.childNodes);
    if (!sorter.textContent) sorter.ariaLabel = `Column ${column + 1}`;
    sorter.onclick = () => attempt(() => sort(table, heading, node));
    heading.append(sorter);
  });
  const saver = button("Download CSV");
  saver.className = "save";
  saver.onclick = () => attempt(() => save(node));
  const around = document.createElement("div");
  around.className = "with-table";
  around.append(element, saver);
  return around;
}

/** Show the rows in their own order. @param {Element} table */
export function unsort(table) {
  table.querySelector(":scope > .sorted")?.remove();
  table.querySelector(":scope > thead [aria-sort]")?.removeAttribute("aria-sort");
}

/**
 * Go from ascending to descending, and then back to the rows' own order.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 * @param {number} node
 */
async function sort(table, heading, node) {
  if (heading.ariaSort === "descending") return unsort(table);
  const descending = heading.ariaSort === "ascending";
  const reply = parse((await ask({ type: "sort", node, column: heading.cellIndex, descending })).html);
  const rows = reply.querySelector("tbody") ?? reply;
  unsort(table);
  rows.className = "sorted";
  table.append(rows);
  heading.ariaSort = descending ? "descending" : "ascending";
}

/** @param {number} node */
async function save(node) {
  const { name, text } = await ask({ type: "csv", node });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = name;
  link.target = "_self";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
