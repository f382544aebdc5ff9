// One job for GPT: the whole report goes to a file, and only its opening comes back.
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, extname, join } from 'node:path';
import * as z from 'zod';
import { clip } from '../../../../action/src/map/escape.ts';
import { runCodex } from '../../agents/codex.ts';
import { readConfig } from '../../base/config/config.ts';
import { dataPath } from '../../base/config/data-folder.ts';
import { Refusal } from '../../base/errors.ts';
import { parseJson } from '../../base/files/json.ts';
import { ifPresent } from '../../base/files/read.ts';
import { withScratchFolder, writePrivately } from '../../base/files/write.ts';
import { findCheckout, requireCheckout } from '../../base/git/checkout.ts';
import { readSecrets } from '../../base/secrets/secrets.ts';
import { privatePaths } from '../../workspace/copied-files.ts';
import { screenshotsOf } from './screenshots.ts';

interface GptJob {
  instructions: string;
  /** No job has both, so that a web page cannot talk it into sending code away. */
  reaches: 'the web' | 'the repository' | 'nothing';
}

export const JOBS = {
  research: {
    reaches: 'the web',
    instructions:
      'Research the question above on the web. Use several sources, primary ones first, and give the URL and date ' +
      'for each claim. Say where they disagree and what you could not confirm.',
  },
  review: {
    reaches: 'the repository',
    instructions:
      'Review the repository in your working directory as the brief above asks. You can only read it. Report the ' +
      'defects that you can show, worst first, each with its file and line and an input that triggers it.',
  },
  mockup: {
    reaches: 'nothing',
    instructions:
      'Draw the interface that the brief above describes with your image tool: one image a screen, with realistic ' +
      'text. Leave the images where the tool saves them. Then give the layout, sizes and colours needed to build it.',
  },
  critique: {
    reaches: 'nothing',
    instructions:
      'Critique the attached screenshots against the brief above. Rank the problems by harm to a user. For each, ' +
      'name the screenshot, the place in it and the change to make. Report only what you can see.',
  },
} satisfies Record<string, GptJob>;

export type JobName = keyof typeof JOBS;

function promptFor(job: JobName, brief: string, imageNames: string[]): string {
  const attached = imageNames.length > 0 ? [`The attached images, in order: ${imageNames.join(', ')}.`] : [];
  const form = 'Begin with the answer in at most 150 words. Then write a line of three hyphens, and then the detail.';
  return [brief, ...attached, JOBS[job].instructions, form].join('\n\n');
}

export interface GptRequest {
  job: JobName;
  brief: string;
  cwd: string;
  url?: string;
  images: string[];
  timeoutSeconds?: number;
  signal: AbortSignal;
}

export interface GptReply {
  answer: string;
  report: string;
  /** The screenshots that were taken, or the mockups that were drawn. */
  images: string[];
}

const ANSWER_CHARACTERS = 1_500;
export const IMAGE_NAME = /\.(png|jpe?g|webp)$/i;
const threadStarted = z.object({ type: z.literal('thread.started'), thread_id: z.string().regex(/^[\w-]+$/) });

export async function askGpt(request: GptRequest): Promise<GptReply> {
  const { job, url, signal } = request;
  const config = readConfig();
  if (!config.codex) throw new Refusal('GPT is off. Run `codex login`, then `yah setup --codex`.');
  refuseUnfit(request);
  const timeoutMs = (request.timeoutSeconds ?? config.codex_timeout_minutes * 60) * 1000;
  const deadline = Date.now() + timeoutMs;
  const { reaches } = JOBS[job];
  const checkout = reaches === 'the repository' ? requireCheckout(request.cwd) : findCheckout(request.cwd);
  const mask = checkout ? (await readSecrets(checkout)).mask : (text: string) => text;
  const unreadable = checkout && reaches === 'the repository' ? await privatePaths(checkout) : undefined;

  const id = randomUUID();
  mkdirSync(dataPath('gpt'), { recursive: true, mode: 0o700 });
  const stem = dataPath('gpt', `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}-${id.slice(0, 4)}-${job}`);
  const shots = url ? await screenshotsOf(url, stem, signal) : [];
  const images = [...shots, ...request.images];

  let thread: string | undefined;
  const record = (line: string) => {
    thread ??= threadStarted.safeParse(parseJson(line)).data?.thread_id;
  };
  const { ending } = await withScratchFolder((scratch) => {
    const args = [
      ...['-c', `web_search="${reaches === 'the web' ? 'live' : 'disabled'}"`],
      // The read-only sandbox still lets a shell read the whole disk.
      ...(reaches === 'the repository' ? [] : ['--disable', 'shell_tool', '--disable', 'view_image']),
      ...images.flatMap((image, index) => ['--image', plainCopy(image, join(scratch, `image-${index + 1}`))]),
    ];
    const cwd = checkout && reaches === 'the repository' ? checkout.root : scratch;
    const prompt = promptFor(
      job,
      mask(request.brief),
      images.map((image) => basename(image)),
    );
    const left = Math.max(1, deadline - Date.now());
    const terms = { id, budgetUsd: 0, timeoutMs: left, idleMs: Infinity, signal, record };
    return runCodex({ cwd, args, prompt, unreadable }, terms, { ...config, codex_timeout_minutes: Infinity });
  });
  signal.throwIfAborted();
  if (ending.kind !== 'answered') throw new Refusal(`GPT gave no answer. ${mask(ending.reason)}`);

  const text = mask(ending.text).trim();
  const drawn = job === 'mockup' && thread ? keepDrawings(thread, stem) : [];
  if (text === '' && drawn.length === 0)
    throw new Refusal('GPT finished without saying anything. Run the same command again.');
  const report = `${stem}.md`;
  writePrivately(report, `${text}\n`);
  if (job === 'mockup' && drawn.length === 0) {
    throw new Refusal(`GPT drew no image: this model or account may have no image tool. What it said is in ${report}`);
  }
  const [opening = ''] = text.split(/\n\s*-{3,}\s*\n/);
  return { answer: clip(opening.trim(), ANSWER_CHARACTERS), report, images: [...shots, ...drawn] };
}

function refuseUnfit({ job, brief, url, images }: GptRequest): void {
  if (job === 'critique' && !url && images.length === 0) {
    throw new Refusal('Give the page to critique with --url, or screenshots with --image.');
  }
  if (job !== 'critique' && brief === '') throw new Refusal(`Say what the ${job} is about, as arguments or on stdin.`);
  const missing = images.find((path) => !IMAGE_NAME.test(path) || !ifPresent(() => statSync(path))?.isFile());
  if (missing) throw new Refusal(`There is no PNG, JPEG or WebP image at ${missing}.`);
}

/** Codex splits an image's path at each comma. */
function plainCopy(image: string, stem: string): string {
  copyFileSync(image, stem + extname(image));
  return stem + extname(image);
}

/** Codex saves what it draws in a folder of its own for each thread. */
function keepDrawings(thread: string, stem: string): string[] {
  const folder = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'generated_images', thread);
  return (ifPresent(() => readdirSync(folder)) ?? [])
    .filter((name) => IMAGE_NAME.test(name))
    .map((name) => join(folder, name))
    .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
    .map((image, index) => plainCopy(image, `${stem}-${index + 1}`));
}
