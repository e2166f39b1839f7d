// Finds and makes the page's elements.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Return the element that the server's HTML stands for. @param {string} html */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.children[0];
}

/** @param {...(string | Node)} content */
export function button(...content) {
  const made = document.createElement("button");
  made.type = "button";
  made.append(...content);
  return made;
}

/** Return a box's text, or throw if it is too long to send. @param {HTMLTextAreaElement} box */
export function textWithinLimit(box) {
  const limit = Number(box.dataset.limit);
  if ([...box.value].length > limit) {
    throw new Error(`That is longer than the limit of ${limit.toLocaleString("en")} characters.`);
  }
  return box.value;
}

/**
 * Do what the visitor asked for, and say why if it cannot be done.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work, notice = byId("notice")) {
  notice.textContent = "";
  try {
    await work();
  } catch (error) {
    notice.textContent = /** @type {Error} */ (error).message;
  }
}
