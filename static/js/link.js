// The link in the page's address, and the frame that may be around the page.

const isInAFrame = window !== top;

// A demo is a lab apart from the visitor's own. Its link stays in the address, so that a reload
// shows it again. In a frame, a link that holds a saved lab is a demo too.
const isDemo = (hash) => /^#(run|show)(=|%3D)/i.test(hash) || (isInAFrame && hash.startsWith("#lab="));
let demo = isDemo(location.hash) ? location.hash : "";

export const demoLink = () => demo;

const withHash = (hash) => location.href.split("#")[0] + hash;

export function leaveDemo() {
  demo = "";
  history.replaceState(null, "", withHash(""));
}

// A demo and the visitor's own lab never share a page, so a change between them reloads it.
addEventListener("hashchange", (event) => {
  const { hash } = location;
  if (hash === demo || !(demo || isDemo(hash))) return;
  event.stopImmediatePropagation();
  const isJumpInPage = hash && document.getElementById(hash.slice(1));
  if (isJumpInPage) history.replaceState(null, "", withHash(demo));
  else location.reload();
});

// Without its `show`, the link opens with the whole page around it.
function wholePage(hash) {
  if (!hash || hash.startsWith("#lab=")) return hash;
  const fields = hash.slice(1).split(/(?:&|%26)(?:amp(?:;|%3B))*(?=(?:run|show)(?:=|%3D))/i);
  return `#${fields.filter((field) => /^run/i.test(field)).join("&") || "run="}`;
}

if (isInAFrame) {
  Object.assign(document.getElementById("own-tab"), { href: withHash(wholePage(demo)), hidden: false });
}

// The frames of a page share their sessionStorage, so each needs a name of its own there.
export function placeInTab(inner = window) {
  if (inner === top) return "";
  const index = Array.from({ length: inner.parent.length }, (_, i) => inner.parent[i]).indexOf(inner);
  return `${placeInTab(inner.parent)}/${index}`;
}

// A sandbox without allow-downloads drops a download and tells the page nothing. The page can
// read the sandbox only of a frame that its own site made.
export function downloads() {
  if (!isInAFrame) return isSandboxed() ? "unknown" : "allowed";
  for (let inner = window; inner !== top; inner = inner.parent) {
    if (!inner.frameElement) return "unknown";
    const tokens = inner.frameElement.getAttribute("sandbox")?.toLowerCase().split(/\s+/);
    if (tokens && !tokens.includes("allow-downloads")) return "blocked";
  }
  return "allowed";
}

// A tab inherits the sandbox of the frame that opened it. Every sandbox forbids this assignment.
function isSandboxed() {
  try {
    if (location.protocol !== "file:") document.domain = document.domain;
    return false;
  } catch {
    return true;
  }
}

// One origin can host many projects, so the name of everything that is stored carries the path.
export const NAME = `qlab:${location.pathname.replace(/index\.html$/, "")}`;
