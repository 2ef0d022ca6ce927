// Keeps one whole release for use offline. A new one waits until the user asks for it.
import { clientsClaim, setCacheNameDetails } from "workbox-core";
import { addPlugins, precacheAndRoute } from "workbox-precaching";

const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/;

// Many programs take turns at a loopback address. Anywhere else the address is the lab's own, and
// another answer is more likely a filter's block page, which must not hide the stored release.
async function isAnotherProgramServing() {
  if (!LOOPBACK.test(location.hostname)) return false;
  const response = await fetch("manifest.webmanifest", { cache: "no-store", redirect: "manual" }).catch(() => null);
  if (!response) return false;
  const manifest = await response.json().catch(() => null);
  return manifest?.name !== NAME;
}

const giveWay = {
  async cachedResponseWillBeUsed({ event, request, cachedResponse }) {
    // A file with a hash in its name can only be the lab's. Workbox gives the others a revision.
    const hasCommonName = request.url.includes("__WB_REVISION__");
    const isTheirs = event.type === "fetch" && hasCommonName && (await isAnotherProgramServing());
    return isTheirs ? fetch(event.request, { cache: "reload" }) : cachedResponse;
  },
};

// A bad copy in the browser's cache would otherwise stop this release from ever being installed.
const replaceBadCopy = {
  fetchDidFail: ({ request }) => fetch(request.url, { cache: "reload" }).then((response) => response.blob()).catch(() => {}),
};

setCacheNameDetails({ prefix: "qlab" }); // Workbox adds this site's own path
addPlugins([giveWay, replaceBadCopy]);
precacheAndRoute(RELEASE, { ignoreURLParametersMatching: [/./] });
clientsClaim();
addEventListener("message", ({ data }) => data === "update" && skipWaiting());
