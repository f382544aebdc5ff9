// Keeps a board up to date for the live page. It works only when it is asked, so a page that is closed costs nothing.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.ts';
import type { Checkout } from '../../base/git/checkout.ts';
import { readSecrets, type Secrets } from '../../base/secrets/secrets.ts';
import { picturesOf } from '../../proof/store.ts';
import { nodeDisk, projectPathsOf } from '../statusline/files.ts';
import { changeMark } from '../statusline/snapshot.ts';
import { freshPulls } from '../where/refresh.ts';
import { type Board, type Card, cardsOf, withMask } from './board.ts';
import { RunLogs } from './logs.ts';
import { logAsMarkup, phaseAsMarkup } from './page.ts';
import { type Gates, NO_GATES, readBoard, readGates } from './read.ts';
import type { PhaseUpdate } from './updates.ts';

/** A proof or a commit made by hand changes none of the files that are watched. */
const READ_AT_LEAST_EVERY_MS = 15_000;
const ASK_GITHUB_MS = 60_000;
const MOST_ENTRIES_AT_ONCE = 1_000;

interface BoardReading {
  board: Board;
  /** The same for two readings that show the same. */
  version: string;
}

export class LiveBoard {
  private latest?: BoardReading & { shown: string };
  private reading?: Promise<BoardReading>;
  private mark = '';
  private readAt = 0;
  private gates: Gates = NO_GATES;
  private askedGitHubAt = 0;
  private secrets?: Secrets;
  private secretsReadAt = 0;
  private logs = { id: '', plan: '', sorted: new RunLogs([]) };

  constructor(
    private readonly checkout: Checkout,
    private readonly offline = false,
  ) {}

  /** Requests that arrive while it reads share that reading. */
  current(): Promise<BoardReading> {
    this.reading ??= this.readIfChanged().finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  /** A phase's card, and its log from where `cursor` left off. The empty label is the whole run. */
  async phase(label: string, cursor: string): Promise<PhaseUpdate> {
    const { board } = await this.current();
    const phases = cardsOf(board).filter((card) => card.label !== '');
    const labels = phases.map((card) => card.label).sort();
    const plan = JSON.stringify([board.plan, labels]);
    if (plan !== this.logs.plan) this.logs = { id: randomUUID(), plan, sorted: new RunLogs(labels) };
    this.logs.sorted.catchUp(board.logs);
    const all = this.logs.sorted.of(label);
    const [id, count] = cursor.split(' ');
    const had = id === this.logs.id ? Number(count) || 0 : 0;
    const from = Math.max(had, all.length - MOST_ENTRIES_AT_ONCE);
    const entries = withMask(all.slice(from), (await this.freshSecrets(Date.now())).mask);
    return {
      head: phaseAsMarkup(board, label),
      log: logAsMarkup(entries, from - had),
      isLogNew: had === 0,
      cursor: `${this.logs.id} ${all.length}`,
    };
  }

  /** The path of a picture of a proof that the board shows. No part of a request ever becomes part of a path. */
  async picture(commit: string, index: number): Promise<string | undefined> {
    const isOfCommit = ({ proof }: Card) => proof?.commit === commit;
    const proof = cardsOf((await this.current()).board).find(isOfCommit)?.proof;
    return proof && picturesOf(this.checkout, proof.commit)[index];
  }

  private async readIfChanged(): Promise<BoardReading> {
    const { checkout, offline, latest } = this;
    const now = Date.now();
    if (!offline && now - this.askedGitHubAt > ASK_GITHUB_MS) void this.askGitHub();
    const mark = changeMark(projectPathsOf(checkout), nodeDisk, now);
    if (latest && mark === this.mark && now - this.readAt < READ_AT_LEAST_EVERY_MS) return latest;
    [this.mark, this.readAt] = [mark, now];
    const [read, { mask }] = await Promise.all([
      readBoard(checkout, { offline, gates: this.gates }).catch((error): Board => {
        // A plan that is being edited may be unreadable for a moment.
        if (!latest) throw error;
        const problem = `The board could not be read again: ${messageOf(error)}`;
        return { ...latest.board, notes: [...new Set([...latest.board.notes, problem])] };
      }),
      this.freshSecrets(now),
    ]);
    const shown = JSON.stringify([{ ...read, at: 0 }, this.secrets?.masked.size]);
    // The logs' paths are not shown, and must still lead to the files.
    const board = { ...withMask(read, mask), logs: read.logs };
    this.latest = shown === latest?.shown ? latest : { board, version: randomUUID(), shown };
    return this.latest;
  }

  private async freshSecrets(now: number): Promise<Secrets> {
    if (this.secrets && now - this.secretsReadAt < READ_AT_LEAST_EVERY_MS) return this.secrets;
    this.secrets = await readSecrets(this.checkout, this.secrets);
    this.secretsReadAt = now;
    return this.secrets;
  }

  /** In the background, so that the page never waits for GitHub. */
  private async askGitHub(): Promise<void> {
    this.askedGitHubAt = Date.now();
    this.gates = await readGates(this.checkout, await freshPulls(this.checkout).catch(() => undefined));
    this.mark = '';
  }
}
