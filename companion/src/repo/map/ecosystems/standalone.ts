// The ecosystems in which every manifest is checked in its own folder.

import * as z from 'zod';
import { programAt } from '../../../base/text/shell.ts';
import { isTestCase } from '../../areas.ts';
import { captures } from '../../imports/language.ts';
import { folderOf, isInside, within } from '../../paths.ts';
import { json, section, table, word, yaml } from '../formats.ts';
import type { RepoCommand } from '../map.ts';
import { commandsOf, type FoundProject, folderName, type Tree } from '../tree.ts';
import { checksAmong } from './scripts.ts';

interface Standalone {
  name?: string;
  tool: string;
  commands: RepoCommand[];
  /** Its dependencies, by package name or by relative folder. */
  names?: string[];
  folders?: string[];
}

function standalone(manifest: string | RegExp, read: (tree: Tree, folder: string) => Standalone) {
  return (tree: Tree): FoundProject[] => {
    const found = [...new Set(tree.heads(manifest).map(folderOf))].map((path) => ({ path, ...read(tree, path) }));
    return found.map(({ path, tool, commands, name = folderName(path), names = [], folders = [] }) => {
      const dependsOn = [
        ...found.filter((other) => other.name && names.includes(other.name)).map((other) => other.path),
        ...folders.map((folder) => within(path, folder)),
      ];
      return { path, tools: [tool], commands, members: [{ name, path, dependsOn }] };
    });
  };
}

const withoutComments = (text: string) => text.replace(/^[ \t]*#.*/gm, '');
const lacks = (commands: RepoCommand[]) => (command: RepoCommand) =>
  !commands.some(({ kind }) => kind === command.kind);

const denoSchema = z.object({
  name: word,
  lint: table.optional(),
  fmt: table.optional(),
});

export const detectDeno = standalone(/^deno\.jsonc?$/, (tree, folder) => {
  const source = tree.find(folder, 'deno.json', 'deno.jsonc') ?? '';
  const { name, lint, fmt } = tree.read(source, json, denoSchema);
  const own = checksAmong(tree, folder, 'deno', 'deno task');
  const hasTests = tree.paths.some(
    (path) => isInside(path, folder) && (isTestCase(path) || /(^|\/)test\.ts$/.test(path)),
  );
  const builtIn = commandsOf(folder, [
    ['format', 'deno fmt --check', fmt && source],
    ['lint', 'deno lint', lint && source],
    ['test', 'deno test', hasTests ? source : undefined],
  ]);
  return { name, tool: 'deno', commands: [...builtIn.filter(lacks(own)), ...own] };
});

export const detectRuby = standalone(/^Gemfile$|\.gemspec$/, (tree, folder) => {
  const manifests = tree.named(/^Gemfile$|\.gemspec$/).filter((path) => folderOf(path) === folder);
  const text = withoutComments(manifests.map((path) => tree.text(path)).join('\n'));
  const rakefile = within(folder, 'Rakefile');
  const exec = tree.find(folder, 'Gemfile') ? 'bundle exec ' : '';
  const rails = tree.hasFolder(folder, 'test') ? tree.find(folder, 'bin/rails') : undefined;
  const tasks = withoutComments(tree.text(rakefile));
  const defines = (name: string) => new RegExp(`(task|Task\\.(new|create))[ (]+:?["']?${name}\\b`).test(tasks);
  const task = ['test', 'spec'].find(defines) ?? (tasks.includes('TestTask') ? 'test' : undefined);
  const asksFor = (gem: string) => (text.includes(gem) ? manifests[0] : undefined);
  return {
    name: text.match(/\.name\s*=\s*["']([^"']+)/)?.[1],
    tool: 'bundler',
    names: captures(text, /(?:\bgem|_dependency)[ (]+["']([^"']+)/g),
    folders: captures(text, /\bpath(?::| =>) *["']([^"']+)/g),
    commands: commandsOf(folder, [
      ['lint', `${exec}rubocop`, asksFor('rubocop') && tree.find(folder, '.rubocop.yml')],
      ['test', `${exec}rspec`, task !== 'spec' && tree.hasFolder(folder, 'spec') ? asksFor('rspec') : undefined],
      // Windows does not read a script's first line to find its interpreter.
      ['test', `${process.platform === 'win32' ? 'ruby ' : ''}bin/rails test`, rails],
      ['test', `${exec}rake ${task}`, task && !rails ? rakefile : undefined],
    ]),
  };
});

const composerSchema = z.object({ name: word, require: table, 'require-dev': table });

export const detectPhp = standalone('composer.json', (tree, folder) => {
  const source = within(folder, 'composer.json');
  const manifest = tree.read(source, json, composerSchema);
  const names = Object.keys({ ...manifest.require, ...manifest['require-dev'] });
  const own = checksAmong(tree, folder, 'composer', 'composer run');
  const configured = commandsOf(folder, [
    [
      'typecheck',
      `${programAt('vendor/bin/phpstan')} analyse`,
      names.some((name) => name.includes('stan'))
        ? tree.find(folder, 'phpstan.neon', 'phpstan.neon.dist', 'phpstan.dist.neon')
        : undefined,
    ],
    [
      'test',
      programAt(`vendor/bin/${names.includes('pestphp/pest') ? 'pest' : 'phpunit'}`),
      tree.find(folder, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'),
    ],
  ]);
  return { name: manifest.name, tool: 'composer', names, commands: [...configured.filter(lacks(own)), ...own] };
});

export const detectElixir = standalone('mix.exs', (tree, folder) => {
  const source = within(folder, 'mix.exs');
  const text = withoutComments(tree.text(source));
  const hasTests = tree.hasFolder(folder, 'test') || text.includes('apps_path:');
  return {
    name: text.match(/\bapp: *:(\w+)/)?.[1],
    tool: 'mix',
    names: captures(text, /\{ *:(\w+),[^{}]*in_umbrella: *true/g),
    folders: captures(text, /\bpath: *"([^"]+)"/g),
    commands: commandsOf(folder, [
      ['format', 'mix format --check-formatted', tree.find(folder, '.formatter.exs')],
      ['lint', 'mix credo', text.includes('{:credo,') ? source : undefined],
      hasTests ? ['test', 'mix test', source] : ['build', 'mix compile', source],
    ]),
  };
});

const pubTable = z.record(z.string(), section({ path: word })).catch({});
const pubspecSchema = z.object({
  name: word,
  dependencies: pubTable,
  dev_dependencies: pubTable,
  dependency_overrides: pubTable,
});

export const detectDart = standalone('pubspec.yaml', (tree, folder) => {
  const source = within(folder, 'pubspec.yaml');
  const manifest = tree.read(source, yaml, pubspecSchema);
  const dependencies = { ...manifest.dependencies, ...manifest.dev_dependencies, ...manifest.dependency_overrides };
  const tool = /\bsdk: *flutter\b/.test(tree.text(source)) ? 'flutter' : 'dart';
  return {
    name: manifest.name,
    tool,
    names: Object.keys(dependencies),
    folders: Object.values(dependencies).flatMap((dependency) => dependency?.path ?? []),
    commands: commandsOf(folder, [
      ['lint', `${tool} analyze`, source],
      ['test', `${tool} test`, tree.hasFolder(folder, 'test') ? source : undefined],
    ]),
  };
});
