import { homedir } from 'node:os';

/** A path as a person writes it, where a leading `~` is the home folder. */
export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, homedir);
