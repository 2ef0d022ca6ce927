// Which parts of the page are on show. It works from first paint, so nothing jumps when Python starts.
import { demoLink } from "./link.js";
import { labs } from "./storage.js";

const root = document.documentElement;
const everything = document.getElementById("everything");
const KEY = "qlab:everything";
const NEVER_DENIED = ["latest", "file"];
const ONLY_TO_LOOK_AT = ["grid", "curve", "cell"];

const elements = [...document.querySelectorAll("[data-part]")];
const partsOf = (element) => element.dataset.part.split(" ");
const known = new Set(elements.flatMap(partsOf));
let named = namedInLink();
const shown = new Set(named ?? root.dataset.shown.split(" "));

// A link's show= is the whole list. A control comes with its reply.
function namedInLink() {
  const link = demoLink().toLowerCase().replace(/%(25)?([0-7][0-9a-f])/g, (_, twice, code) => decodeURIComponent(`%${code}`));
  const names = link.match(/[#&;]show=([^&]*)/)?.[1].match(/[a-z]+/g);
  if (!names?.every((name) => known.has(name))) return null; // the lab says what is wrong with it
  return names.every((name) => ONLY_TO_LOOK_AT.includes(name)) ? names : [...names, "latest"];
}

function update() {
  const all = everything.checked && !named;
  root.toggleAttribute("data-everything", all);
  root.toggleAttribute("data-named", Boolean(named));
  root.dataset.shown = [...(all ? known : shown)].join(" ");
  for (const element of elements) {
    element.toggleAttribute("data-away", !all && !partsOf(element).some((part) => shown.has(part)));
  }
}

// A link that names its parts gains no other, except the place for an error and the way to save work.
export function reveal(names) {
  const added = names.split(" ").filter((n) => known.has(n) && !shown.has(n) && (!named || NEVER_DENIED.includes(n)));
  added.forEach((name) => shown.add(name));
  if (added.length) update();
}

// The visitor's own /show outranks the link's list.
export function allowAny() {
  named = null;
  update();
}

export function showEverything(on) {
  everything.checked = on;
  update();
  try {
    localStorage.setItem(KEY, on);
  } catch {} // where storage is blocked, the choice lasts for this visit
}

try {
  everything.checked = localStorage.getItem(KEY) === "true";
} catch {}
everything.addEventListener("change", () => showEverything(everything.checked));
const bringsLab = () => root.setAttribute("data-brings-lab", "");
if (demoLink() || location.hash.startsWith("#lab=")) bringsLab();
else labs().then((saved) => saved.some((lab) => JSON.parse(lab).undo?.length) && bringsLab()).catch(() => {}); // autosave reports it
update();

// On a phone on its side, the header stands over the picture's column alone, and can have two rows.
const header = document.querySelector("header");
new ResizeObserver(() => root.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
