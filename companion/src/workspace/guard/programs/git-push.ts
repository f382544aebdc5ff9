import { deny } from '../denial.ts';
import { readOptions } from '../shell/call.ts';
import { isKnown, startsUnknown } from '../shell/unknown.ts';

export type GitSetting = [key: string, value: string];

interface PushFacts {
  protectedBranches: string[];
  /** The checked-out branch. It is empty on a detached HEAD, and may be UNKNOWN. */
  head: string;
  /** git's config, the weakest first. */
  settings: GitSetting[];
}

const FORCE = 'A force push overwrites commits on the remote. Add a new commit instead';
const DELETE = 'It deletes a branch or tag on the remote';
const EVERY_BRANCH = 'It pushes or prunes many branches at once. Push one branch by name';
const FORBIDDEN_FLAGS: Record<string, string> = {
  '--force': FORCE,
  '--force-with-lease': FORCE,
  '--delete': DELETE,
  '--mirror': EVERY_BRANCH,
  '--all': EVERY_BRANCH,
  '--branches': EVERY_BRANCH,
  '--prune': EVERY_BRANCH,
  '--no-verify': 'A push may not skip the pre-push hook',
};
const LONG_NAMES: Record<string, string> = { '-f': '--force', '-d': '--delete', '-n': '--dry-run' };
const VALUED = '--repo --receive-pack --exec --push-option --recurse-submodules';
const GRAMMAR = {
  valued: `-o ${VALUED}`,
  abbreviated: `${Object.keys(FORBIDDEN_FLAGS).join(' ')} ${VALUED} --dry-run --no-dry-run --tags --no-tags --verify`,
};

/** Denies a `git push` with these arguments unless it can only add commits to branches that are not protected. */
export function judgePush(args: string[], facts: PushFacts): void {
  const options = readOptions(args, GRAMMAR);
  const flags = options.given.map(({ name }) => LONG_NAMES[name] ?? name);
  if (!flags.every(isKnown)) denyUnknown('which options it has');
  // A flag counts unless a later `--no-` form takes it back.
  const opposite = (flag: string) => (flag.startsWith('--no-') ? flag.replace('no-', '') : flag.replace('--', '--no-'));
  const isOn = (flag: string) => flags.lastIndexOf(flag) > flags.lastIndexOf(opposite(flag));
  if (options.has('-h --help') || (isOn('--dry-run') && options.operands.every(isKnown))) return;
  for (const [flag, reason] of Object.entries(FORBIDDEN_FLAGS)) if (isOn(flag)) deny(reason);

  const [remote, ...written] = options.operands;
  // An unknown first word is taken for the remote only where what follows cannot be one.
  if (remote && startsUnknown(remote) && /^(origin|upstream|)$/.test(written[0] ?? '')) denyUnknown('where it goes');
  const valuesOf = (isWanted: (key: string) => boolean) =>
    facts.settings.flatMap(([key, value]) => (isWanted(key) ? value : []));
  const lastOf = (wanted: string) => valuesOf((key) => key === wanted).at(-1);
  // With no remote named, the settings of any may apply.
  const ofRemote = (name: string) =>
    valuesOf((key) =>
      remote ? key === `remote.${remote}.${name}` : key.startsWith('remote.') && key.endsWith(`.${name}`),
    );
  if (ofRemote('mirror').some((value) => !/^(false|no|off|0|)$/i.test(value))) deny(EVERY_BRANCH);
  if (written.length === 0 && isOn('--tags')) return;

  const mode = lastOf('push.default') ?? 'simple';
  if (written.length === 0 && mode === 'nothing' && ofRemote('push').length === 0) return;
  if (written.length === 0 && (mode === 'matching' || !isKnown(mode))) deny(EVERY_BRANCH);
  // `tag v1` is short for refs/tags/v1.
  const refspecs = written.map((refspec, index) => (written[index - 1] === 'tag' ? `refs/tags/${refspec}` : refspec));
  // Where the push does not spell out its destination, every place that the config could send it is judged too.
  const sources = written.length === 0 ? [facts.head] : refspecs.filter((refspec) => !refspec.includes(':'));
  const upstreams = /^(upstream|tracking)$/.test(mode)
    ? sources.flatMap((each) => lastOf(`branch.${branchName(each)}.merge`) ?? [])
    : [];
  const byRules = ofRemote('push').flatMap((rule) =>
    written.length === 0 ? rule : sources.flatMap((each) => applyRule(rule, each)),
  );
  for (const refspec of [...(written.length === 0 ? ['HEAD'] : refspecs), ...byRules, ...upstreams])
    judgeRefspec(refspec, facts);
}

export function judgeRefspec(refspec: string, { head, protectedBranches }: Omit<PushFacts, 'settings'>): void {
  if (refspec.startsWith('+')) deny(FORCE);
  if (refspec === ':' || refspec.includes('*')) deny(EVERY_BRANCH);
  if (refspec.startsWith(':')) deny(DELETE);
  const colon = refspec.lastIndexOf(':');
  const source = colon < 0 ? refspec : refspec.slice(0, colon);
  // An empty variable there would make it a delete.
  if (colon >= 0 && startsUnknown(source)) denyUnknown('what it pushes');
  const target = (colon >= 0 && refspec.slice(colon + 1)) || source;
  const isHead = /^(HEAD|@)$/i.test(target);
  const branch = isHead && colon < 0 ? head : branchName(target);
  if (!isKnown(branch) || /[?[]|@\{|^(HEAD|-)$/.test(branch)) denyUnknown('which branch it goes to');
  if (protectedBranches.includes(branch)) deny(`${branch} is a protected branch. Push the work's own branch instead`);
}

/** The refspec that a `remote.*.push` rule makes of a branch, if it applies to that branch. */
function applyRule(rule: string, branch: string): string[] {
  const [, force, from = '', to] = rule.match(/^(\+?)(.*):(.+)$/) ?? [];
  const [start = '', end] = from.split('*');
  const ref = `refs/heads/${branchName(branch)}`;
  const fits = end === undefined ? branchName(from) === branchName(branch) : ref.startsWith(start) && ref.endsWith(end);
  return to && fits
    ? [`${force}${ref}:${to.replace('*', ref.slice(start.length, ref.length - (end?.length ?? 0)))}`]
    : [];
}

const branchName = (ref: string) => ref.replace(/^(refs\/)?heads\//, '');

function denyUnknown(what: string): never {
  deny(`The guard cannot tell ${what} before this push runs. Write the push out, as in git push origin <branch>`);
}
