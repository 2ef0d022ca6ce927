// Bundles static/ and the JavaScript libraries into the folder named on the command line.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const [outdir] = process.argv.slice(2);
const common = { bundle: true, minify: true, target: ["chrome112", "firefox114", "safari16.4"], legalComments: "none", metafile: true, outdir };

// Each patch changes one file of a library. A new version of it may no longer match, so all are checked.
const unmatched = new Set();

function patch(name, install) {
  unmatched.add(name);
  const matched = (result) => (unmatched.delete(name), result);
  return { name, setup: (plugin) => install(plugin, matched) };
}
const redirect = (filter, path) =>
  patch(filter.source, ({ onResolve }, matched) => onResolve({ filter }, () => matched({ path: resolve(path) })));
const rewrite = (filter, change, loader = "js") =>
  patch(filter.source, ({ onLoad }, matched) =>
    onLoad({ filter }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const contents = change(source);
      return contents === source ? undefined : matched({ contents, loader });
    }),
  );
const leaveOut = (filter) => rewrite(filter, () => "export default {}");

const patches = [
  // PyScript's plug-ins (its editor, terminal and game loop) and its package cache are left out.
  redirect(/^@pyscript\/core\/src$/, "node_modules/@pyscript/core/src/core.js"),
  redirect(/^@webreflection\/idb-map/, "static/js/no-storage.js"),
  ...[/src.plugins\.js$/, /plugins.codemirror\.js$/, /plugins.donkey\.js$/, /pyodide_graph\.js$/, /3rd-party.zip\.js$/].map(leaveOut),
  // So is its Python, which it would compile on every visit: bytecode.py packs that with the lab.
  rewrite(/core.src.stdlib\.js$/, () => 'export const stdlib = "import pyscript", optional = ""'),
  // As each Python starts, Emscripten compiles a wrapper for 260 functions. One for each signature is enough.
  rewrite(/pyodide\.asm\.mjs$/, (source) =>
    source.replace("module=new WebAssembly.Module(bytes);var instance", "module=convertJsFunctionToWasm[sig]??=new WebAssembly.Module(bytes);var instance"),
  ),
  // uPlot throws as it loads if the browser's language is not a valid tag, as under the C locale.
  rewrite(/uPlot\.esm\.js$/, (source) => source.replace("nav.language", '"en"')),
  // Temml's rules would fetch its font, which maths.js holds.
  rewrite(/Temml-Local\.css$/, (source) => source.replace(/@font-face \{.*?\}/s, ""), "text"),
];

const library = (name) =>
  build({
    ...common,
    entryPoints: [`static/js/${name}.js`],
    format: "esm",
    external: ["node:*", "ws"],
    plugins: patches,
    loader: { ".woff2": "binary" },
    banner: { js: '"use strict";' },
    define: { "import.meta": '{ "url": "memory://python/" }' },
    footer: { js: `//# sourceURL=${name}.js` },
  });
// These are written in older syntax, so that an old browser gets as far as saying that it is too old.
const script = (name) => build({ ...common, target: "es2017", entryPoints: [`static/js/${name}.js`], define: { "process.env.NODE_ENV": '"production"' } });
const style = (name, loader) =>
  build({ ...common, entryPoints: { [name]: "static/css/lab.css" }, loader: { ".woff2": loader }, assetNames: "assets/[name]-[hash]" });

const results = await Promise.all([
  ...["python", "page", "editor", "maths"].map(library),
  ...["boot", "service-worker"].map(script),
  style("site", "file"),
  style("one-file", "dataurl"),
]);
if (unmatched.size) throw new Error(`These patches matched nothing: ${[...unmatched].join(", ")}`);
const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = inputs.map((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]).filter(Boolean);
writeFileSync(`${outdir}/packages.json`, JSON.stringify([...new Set(packages)].sort()));
