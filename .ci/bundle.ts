// Builds the committed bundles. With --check it writes nothing, and fails if any is stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build } from 'esbuild';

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

// CommonJS libraries inside an ES module still call require(), and write-file-atomic reads __filename.
const requireShim =
  "import{createRequire as __createRequire}from'node:module';" +
  'const require=__createRequire(import.meta.url),__filename=import.meta.filename;';
const modules = { ...shared, format: 'esm', outExtension: { '.js': '.mjs' }, banner: { js: requireShim } } as const;
const namesIn = (folder: string) =>
  JSON.stringify(
    filesIn(folder)
      .map((file) => basename(file, '.ts'))
      .sort(),
  );

const builds = await Promise.all([
  build({ ...modules, entryPoints: { main: 'action/src/main.ts' }, outdir: 'action/dist' }),
  // The launcher imports nothing, since even a built-in module is slower to import than to ask for.
  build({
    ...shared,
    entryPoints: ['companion/src/cli/main.ts'],
    outfile: 'plugin/dist/yah.mjs',
    format: 'iife',
    banner: { js: 'const require=process.getBuiltinModule;' },
    define: { QUICK_NAMES: namesIn('companion/src/cli/quick'), COMMANDS_BUNDLE: '"./cli/commands.mjs"' },
    external: ['./cli/commands.mjs'],
  }),
  // The launcher runs these from cached bytecode.
  build({
    ...shared,
    entryPoints: filesIn('companion/src/cli/quick'),
    outdir: 'plugin/dist/cli',
    entryNames: 'quick-[name]',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
  // Split, so that a command loads only the libraries it uses.
  build({
    ...modules,
    entryPoints: { 'cli/commands': 'companion/src/cli/commands.ts' },
    outdir: 'plugin/dist',
    splitting: true,
    chunkNames: 'cli/[name]-[hash]',
    define: { COMMAND_NAMES: namesIn('companion/src/cli/commands') },
  }),
  // Hooks run on every prompt or tool call, and one CommonJS file each is what Node starts fastest.
  build({
    ...shared,
    entryPoints: filesIn('companion/src/hooks'),
    outdir: 'plugin/dist',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
  }),
]);

const outputs = new Map(builds.flatMap((result) => result.outputFiles ?? []).map((file) => [file.path, file.text]));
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
