// Says why the lab could not start, and offers to try again.
const byId = (id) => document.getElementById(id);
let timer;

// A sandbox without allow-same-origin gives the page no origin, so most servers refuse it its files.
const SANDBOXED = "Its frame needs allow-same-origin in its sandbox. Open the lab in its own tab.";
const hasNoOrigin = origin === "null" && location.protocol !== "file:";

export function fail(reason) {
  cancelDeadline();
  document.documentElement.dataset.state = "failed";
  byId("loading-text").textContent = `The lab could not start. ${hasNoOrigin ? SANDBOXED : (reason?.message ?? reason)}`;
  byId("loading").hidden = byId("retry").hidden = false;
  byId("loading-bar").hidden = true;
}

export const setDeadline = (seconds, reason) => (timer = setTimeout(fail, seconds * 1000, reason));

export const cancelDeadline = () => clearTimeout(timer);

byId("retry").addEventListener("click", () => location.reload());
