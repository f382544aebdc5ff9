// What the live page's script and its server say to each other. Every piece of HTML comes escaped from page.ts.

export interface BoardUpdate {
  version: string;
  /** Absent when the page already has this version. */
  board?: string;
  title?: string;
}

export interface PhaseUpdate {
  /** The phase's name, facts, proof and pictures. */
  head: string;
  /** The log's new lines. */
  log: string;
  /** They replace the lines that the page has. */
  isLogNew: boolean;
  /** To send with the next request. */
  cursor: string;
}
