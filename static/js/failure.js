// Says why the lab could not start, and offers to try again.
const byId = (id) => document.getElementById(id);
let timer;

export function fail(reason) {
  cancelDeadline();
  document.documentElement.dataset.state = "failed";
  byId("loading-text").textContent = `The lab could not start. ${reason?.message ?? reason}`;
  byId("loading").hidden = byId("retry").hidden = false;
  byId("loading-bar").hidden = true;
}

export const setDeadline = (seconds, reason) => (timer = setTimeout(fail, seconds * 1000, reason));

export const cancelDeadline = () => clearTimeout(timer);

byId("retry").addEventListener("click", () => location.reload());
