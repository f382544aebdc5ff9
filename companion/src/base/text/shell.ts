// Quotes text for a shell, or for git's config.
const PLAIN_WORD = /^[\w@+=:,./-]+$/;

export const singleQuoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** For sh, with quotes only where they are needed. */
export const posixWord = (word: string) => (PLAIN_WORD.test(word) ? word : singleQuoted(word));

/** For the shell that Node's `spawn` starts on this platform: sh, or cmd.exe. */
export function quote(word: string): string {
  if (process.platform !== 'win32') return posixWord(word);
  return PLAIN_WORD.test(word) ? word : `"${word.replaceAll('%', '"^%"')}"`;
}

/** A program's relative path for that shell. cmd.exe takes a slash in it for the start of an option. */
export const programAt = (path: string) => (process.platform === 'win32' ? path.replaceAll('/', '\\') : path);

/** A value, or a section's name, in a git config file. */
export const configText = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
