// Shows a <lab-formula> as MathML. Its LaTeX comes from the lab's worker, so it may be anything.
import font from "@fontsource/noto-sans-math/files/noto-sans-math-latin-400-normal.woff2";
import purify from "dompurify";
import rules from "temml/dist/Temml-Local.css";
import scripts from "temml/dist/Temml.woff2";
import { convert } from "./latex.js";

Object.assign(provided, { typeset });

const MAX_KEPT = 500;
const words = (text) => text.trim().split(/\s+/);
const ALLOWED = {
  ALLOWED_TAGS: words(`math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts
    mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover span`),
  ALLOWED_ATTR: words(`accent class columnalign depth display displaystyle fence form height largeop
    linebreak linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize minsize
    movablelimits notation rowspacing rspace scriptlevel separator stretchy style symmetric voffset width`),
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};
const results = new Map();
let queue = Promise.resolve();

document.fonts.add(new FontFace("Noto Sans Math", font));
document.fonts.add(new FontFace("Temml", scripts));
// As the first layer, Temml's rules give way to the lab's.
document.head.prepend(Object.assign(document.createElement("style"), { textContent: `@layer maths { ${rules} }` }));

// The card is written again whenever a fact changes. So that it does not flicker, a formula is shown
// with its last numbers until the new ones are set.
function typeset(formula) {
  const [{ latex }, isDisplay] = [formula.dataset, formula.classList.contains("display")];
  const [key, source] = [`${isDisplay} ${latex}`, formula.textContent];
  const withoutFacts = key.replace(/\{-?[\d.]+\}/g, "{#}");
  if (results.has(key)) return show(formula, source, results.get(key));
  if (results.has(withoutFacts)) show(formula, source, results.get(withoutFacts));
  queue = queue.then(async () => {
    if (!formula.isConnected) return;
    const result = results.get(key) ?? (await convert(latex, isDisplay));
    if (results.size > MAX_KEPT) results.clear();
    results.set(key, result).set(withoutFacts, result);
    show(formula, source, result);
  });
}

// A formula with a mistake keeps its source.
function show(formula, source, { mathml, error }) {
  formula.replaceChildren(mathml ? purify.sanitize(mathml, ALLOWED) : source);
  formula.classList.toggle("wrong", !mathml);
  formula.title = error ?? "";
}
