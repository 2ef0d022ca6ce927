// boot.js imports this first, because its other imports throw in an old browser.
import { fail } from "./failure.js";

if (!window.WebAssembly || !window.DecompressionStream) {
  const error = new Error("It needs WebAssembly and at least Chrome 112, Firefox 114 or Safari 16.4.");
  fail(error);
  throw error;
}
