// Text reaches the page only as text nodes, so markup in a golden is never run.

export const $ = (selector) => document.querySelector(selector);

export function element(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const number = (count) => count.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

let toastTimer;

export function toast(message, tone = "") {
  Object.assign($("#toast"), { textContent: message, className: tone });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), tone === "problem" ? 9000 : 4000);
}
