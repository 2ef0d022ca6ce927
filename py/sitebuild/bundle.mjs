// Bundles static/ and the JavaScript libraries into the folder named on the command line.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const [outdir] = process.argv.slice(2);
const common = { bundle: true, minify: true, target: ["chrome112", "firefox114", "safari16.4"], legalComments: "none", metafile: true, outdir };

// PyScript's plug-ins (its editor, terminal and game loop) and its package cache are left out.
// So is its Python, which it would compile on every visit: bytecode.py packs that with the lab.
const leanPyScript = {
  name: "lean-pyscript",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^@pyscript\/core\/src$/ }, () => ({ path: resolve("node_modules/@pyscript/core/src/core.js") }));
    onResolve({ filter: /^@webreflection\/idb-map/ }, () => ({ path: resolve("static/js/no-storage.js") }));
    onLoad({ filter: /core.src.stdlib\.js$/ }, () => ({ contents: 'export const stdlib = "import pyscript", optional = ""' }));
    onLoad({ filter: /(src.plugins|plugins.(codemirror|donkey)|pyodide_graph|3rd-party.zip)\.js$/ }, () => ({ contents: "export default {}" }));
  },
};

// uPlot throws as it loads if the browser's language is not a valid tag, as under the C locale.
const englishUPlot = {
  name: "english-uplot",
  setup({ onLoad }) {
    onLoad({ filter: /uPlot\.esm\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("nav.language", '"en"'),
    }));
  },
};

const library = (name) =>
  build({
    ...common,
    entryPoints: [`static/js/${name}.js`],
    format: "esm",
    external: ["node:*", "ws"],
    plugins: [leanPyScript, englishUPlot],
    banner: { js: '"use strict";' },
    define: { "import.meta": '{ "url": "memory://python/" }' },
    footer: { js: `//# sourceURL=${name}.js` },
  });
const script = (name) => build({ ...common, entryPoints: [`static/js/${name}.js`], define: { "process.env.NODE_ENV": '"production"' } });
const style = (name, loader) =>
  build({ ...common, entryPoints: { [name]: "static/css/lab.css" }, loader: { ".woff2": loader }, assetNames: "assets/[name]-[hash]" });

const results = await Promise.all([
  ...["python", "page", "editor"].map(library),
  ...["boot", "service-worker"].map(script),
  style("site", "file"),
  style("one-file", "dataurl"),
]);
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = inputs.map((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]).filter(Boolean);
writeFileSync(`${outdir}/packages.json`, JSON.stringify([...new Set(packages)].sort()));
