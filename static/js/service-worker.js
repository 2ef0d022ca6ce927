// Keeps one whole release for use offline. A new one waits until the user asks for it.
import { clientsClaim, setCacheNameDetails } from "workbox-core";
import { precacheAndRoute } from "workbox-precaching";

setCacheNameDetails({ prefix: "qlab" }); // Workbox adds this site's own path
precacheAndRoute(RELEASE, { ignoreURLParametersMatching: [/./] });
clientsClaim();
addEventListener("message", ({ data }) => data === "update" && skipWaiting());
