// Languages whose imports spell out a file's path.
import { folderOf, within } from '../paths.ts';
import { captures, fileKey, type Language } from './language.ts';

export const dart: Language = {
  extensions: ['dart'],
  extract: (text) => captures(text, /^(?:import|export|part) +['"]([^'"\n]+)/gm),
  wants({ map }) {
    const folders = new Map(map.packages.filter(({ stack }) => stack === 'dart').map(({ name, path }) => [name, path]));
    return (path, imports) =>
      imports.flatMap((written) => {
        const [, name, inner] = written.match(/^package:([^/]+)\/(.*)/) ?? [];
        const folder = name === undefined ? folderOf(path) : folders.get(name);
        return folder === undefined ? [] : fileKey(within(folder, name === undefined ? written : `lib/${inner}`));
      });
  },
};

export const ruby: Language = {
  extensions: ['rb'],
  extract: (text) =>
    Array.from(
      text.matchAll(/^[ \t]*require(_relative)?[ (]+['"]([^'"\n]+)/gm),
      ([, relative, name]) => `${relative ? './' : ''}${name}`,
    ),
  wants({ map, isProvided }) {
    const loadPath = map.packages
      .filter(({ stack }) => stack === 'ruby')
      .flatMap(({ path }) => ['lib', 'spec', 'test'].map((each) => within(path, each)));
    return (path, imports) =>
      imports.flatMap((written) =>
        (written.startsWith('./') ? [folderOf(path)] : loadPath)
          .map((folder) => fileKey(within(folder, written.replace(/(\.rb)?$/, '.rb'))))
          .filter(isProvided),
      );
  },
};
