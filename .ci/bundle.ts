// Builds the committed bundles. With --check it writes nothing, and fails if any is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Plugin } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outputFolders = ['action/dist', 'plugin/dist'];

function filesIn(folder: string): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(root, folder, entry.name)],
  );
}

const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  legalComments: 'eof',
  write: false,
} satisfies BuildOptions;

// CommonJS libraries inside an ES module still call require().
const requireShim =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";
const modules = { ...shared, format: 'esm', outExtension: { '.js': '.mjs' }, banner: { js: requireShim } } as const;

// Each takes milliseconds to start, and most commands that import one never call it.
const STARTED_AT_FIRST_USE =
  /^(execa|write-file-atomic|proper-lockfile|@clack\/prompts|which|yaml|jsonc-parser|diff|node-fetch|node:(child_process|module))$/;
const IMPORTS_LAZILY = /\.ts$|node_modules[\\/]commander[\\/]/;
const lazyLibraries: Plugin = {
  name: 'lazy-libraries',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: STARTED_AT_FIRST_USE }, ({ path, importer }) =>
      IMPORTS_LAZILY.test(importer) ? { path, namespace: 'lazy' } : undefined,
    );
    // The function stands for the default export. Named ones come from its prototype, which esbuild keeps and does not read.
    onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `let library;
        const load = () => (library ??= require('${path}'));
        module.exports = function (...args) {
          const main = load().default ?? load();
          return new.target ? new main(...args) : main(...args);
        };
        Object.setPrototypeOf(module.exports, new Proxy({}, { get: (_, name) => load()[name] }));`,
      resolveDir: root,
    }));
  },
};
// CommonJS, because Node's loader for ES modules adds a tenth to a short command.
const scripts = {
  ...shared,
  format: 'cjs',
  outdir: 'plugin/dist',
  outExtension: { '.js': '.cjs' },
  plugins: [lazyLibraries],
} satisfies BuildOptions;
// `loadCompiled` runs these from cached bytecode. Adding the wrapper there would copy the whole text at every start.
const compiled = { ...scripts, banner: { js: '(function(module,require,__filename){' }, footer: { js: '})' } } as const;
const namesIn = (folder: string) =>
  JSON.stringify(
    filesIn(folder)
      .map((file) => basename(file, '.ts'))
      .sort(),
  );
const define = {
  COMMAND_NAMES: namesIn('companion/src/cli/commands'),
  QUICK_NAMES: namesIn('companion/src/cli/quick'),
};

// The mod has no Node, yet it imports pure functions from files that use Node elsewhere. Calling every import free of side
// effects drops what only those other functions need. `claude plugin validate` refuses a mod in which any is left.
const withoutUnusedImports: Plugin = {
  name: 'without-unused-imports',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ path, resolveDir }) =>
      path.startsWith('.')
        ? { path: join(resolveDir, path), sideEffects: false }
        : { path, external: true, sideEffects: false },
    );
  },
};
// `@actions/core` imports this client for a function that yah never calls. It would add a fifth to every command's bundle.
const withoutUnusedHttpClient: Plugin = {
  name: 'without-unused-http-client',
  setup({ onResolve }) {
    onResolve({ filter: /^@actions\/http-client/ }, ({ path }) => ({
      path: fileURLToPath(import.meta.resolve(path)),
      sideEffects: false,
    }));
  },
};
const mod = './companion/src/hooks/mod.ts';
const hooks = filesIn('companion/src/hooks');
const isCompiled = (file: string) => basename(dirname(file)) === 'compiled';

const builds = await Promise.all([
  build({ ...modules, entryPoints: { main: 'action/src/main.ts' }, outdir: 'action/dist' }),
  build({ ...scripts, entryPoints: { yah: 'companion/src/cli/main.ts' }, define }),
  // A module that is imported lazily is only run when it is asked for.
  build({
    ...compiled,
    entryPoints: ['companion/src/cli/commands.ts'],
    define,
    plugins: [lazyLibraries, withoutUnusedHttpClient],
  }),
  build({ ...compiled, entryPoints: filesIn('companion/src/cli/quick'), entryNames: 'quick-[name]' }),
  build({ ...scripts, entryPoints: ['companion/src/base/github/proxy-fetch.ts'] }),
  build({ ...scripts, entryPoints: ['companion/src/base/github/app-crypto.ts'] }),
  // Hooks run on every prompt or tool call, and one CommonJS file each is what Node starts fastest.
  build({ ...scripts, entryPoints: hooks.filter((file) => file !== join(root, mod) && !isCompiled(file)) }),
  build({ ...compiled, entryPoints: hooks.filter(isCompiled) }),
  build({
    ...shared,
    platform: 'browser',
    target: 'es2022',
    entryPoints: { 'board-page': 'companion/src/session/board/browser/follow.ts' },
    outdir: 'plugin/dist',
  }),
  // Not minified, since Claude Code reads its source, and so may a person who is asked to trust it.
  build({
    ...shared,
    format: 'esm',
    minify: false,
    entryPoints: [mod],
    outfile: 'plugin/dist/mod.mjs',
    plugins: [withoutUnusedImports],
  }),
]);

// One wider character makes V8 hold a whole bundle at twice the size. esbuild leaves them only in patterns, where an
// escape means the same: in regular expressions, and in the String.raw that builds them.
const inAscii = (text: string) =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const outputs = new Map(
  builds.flatMap((result) => result.outputFiles ?? []).map((file) => [file.path, inAscii(file.text)]),
);
const leftOver = outputFolders.flatMap(filesIn).filter((path) => !outputs.has(path));
const outdated = [...outputs].filter(([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text);

if (process.argv.includes('--check')) {
  const stale = [...leftOver, ...outdated.map(([path]) => path)].map((path) => relative(root, path));
  if (stale.length > 0) {
    console.error(`Stale bundles. Run npm run bundle and commit:\n${stale.join('\n')}`);
    process.exitCode = 1;
  }
} else {
  for (const path of leftOver) rmSync(path);
  for (const [path, text] of outdated) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}
