// <lab-formula data-latex> holds a formula's source, until the library that sets it has loaded.
import { library } from "./assets.js";

let loading, typeset;

customElements.define(
  "lab-formula",
  class extends HTMLElement {
    async connectedCallback() {
      // Later formulas are set with no wait, so a card whose numbers change does not flicker.
      typeset ??= (await (loading ??= library("maths").catch(() => (loading = null))))?.typeset;
      typeset?.(this);
    }
  },
);
