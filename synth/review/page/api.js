import { $ } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");
const STOPPED = "The review has stopped, so nothing more can be saved. Your earlier actions are on disk.";

export async function api(name, body = {}) {
  const request = { method: "POST", headers: { "X-Synth-Token": token }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${name}`, request).catch(() => null);
  const stopped = !response || response.status === 403;
  Object.assign($("#offline"), { hidden: !stopped, textContent: STOPPED });
  if (stopped) throw new Error("Not saved. Run synth review again.");
  if (!response.ok) throw Object.assign(new Error(await response.text()), { outOfDate: response.status === 409 });
  return response.json();
}

// What Undo takes back. It outlives a reload, and each tab has its own.
export const history = {
  read: () => JSON.parse(sessionStorage.getItem(token) ?? "[]"),
  push(action) {
    if (action !== null) sessionStorage.setItem(token, JSON.stringify([...this.read(), action]));
  },
  pop() {
    const actions = this.read();
    sessionStorage.setItem(token, JSON.stringify(actions.slice(0, -1)));
    return actions.at(-1);
  },
};
