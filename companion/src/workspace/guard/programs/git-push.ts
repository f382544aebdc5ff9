import { deny } from '../shell/call.ts';
import { type Options, readOptions } from '../shell/options.ts';
import { isKnown, startsUnknown } from '../shell/unknown.ts';
import type { Setting } from './repository.ts';

export interface PushSetting {
  protectedBranches: string[];
  /** The checked-out branch, DETACHED or UNKNOWN. */
  head: string;
  /** git's config, the weakest first. */
  settings: Setting[];
}

/** Config that sends a push somewhere other than its words say, in a config file or as `key=value`. */
export const REDIRECTS_PUSHES = /upstream|tracking|matching|mirror|\bpush\s*=|\[include/i;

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
export function judgePush(args: string[], setting: PushSetting): void {
  const options = readOptions(args, GRAMMAR);
  if (options.given.some(({ name }) => !isKnown(name))) denyUnknown('which options it has');
  const [named, ...refspecs] = options.operands;
  const isAllKnown = options.operands.every(isKnown);
  if (options.has('-h', '--help') || (isOn(options, '--dry-run') && isAllKnown)) return;
  for (const [flag, reason] of Object.entries(FORBIDDEN_FLAGS)) if (isOn(options, flag)) deny(reason);

  // An unknown first word is taken for the remote only where what follows cannot be one.
  if (named && startsUnknown(named) && /^(origin|upstream|)$/.test(refspecs[0] ?? '')) denyUnknown('where it goes');
  const config = new PushConfig(setting, named ?? options.values('--repo').at(-1));
  if (config.mirrors()) deny(EVERY_BRANCH);
  if (refspecs.length === 0 && isOn(options, '--tags')) return;

  for (const [index, refspec] of refspecs.entries()) {
    // `tag v1` is short for refs/tags/v1.
    const isTag = refspecs[index - 1] === 'tag';
    judgeRefspec(isTag ? `refs/tags/${refspec}` : config.mapped(refspec), setting);
  }
  if (refspecs.length === 0) for (const refspec of config.defaults()) judgeRefspec(refspec, setting);
}

/** Whether a flag is given and not taken back by a later `--no-` form. */
function isOn({ given }: Options, flag: string): boolean {
  const opposite = flag.startsWith('--no-') ? flag.replace('no-', '') : flag.replace('--', '--no-');
  const names = given.map(({ name }) => LONG_NAMES[name] ?? name);
  return names.lastIndexOf(flag) > names.lastIndexOf(opposite);
}

export function judgeRefspec(refspec: string, { head, protectedBranches }: Omit<PushSetting, 'settings'>): void {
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

const branchName = (ref: string) => ref.replace(/^(refs\/)?heads\//, '');

function denyUnknown(what: string): never {
  deny(`The guard cannot tell ${what} before this push runs. Write the push out, as in git push origin <branch>`);
}

/** Where git's config sends a push that does not spell out its destination. */
class PushConfig {
  private readonly remote: string;

  constructor(
    private readonly setting: PushSetting,
    named: string | undefined,
  ) {
    const keys = [`branch.${setting.head}.pushremote`, 'remote.pushdefault', `branch.${setting.head}.remote`];
    this.remote = named ?? keys.map((key) => this.all(key).at(-1)).find(Boolean) ?? 'origin';
  }

  mirrors(): boolean {
    return !/^(false|no|off|0|)$/i.test(this.all(`remote.${this.remote}.mirror`).at(-1) ?? '');
  }

  /** The refspecs of a push that names none. */
  defaults(): string[] {
    const configured = this.all(`remote.${this.remote}.push`);
    if (configured.length > 0) return configured;
    const mode = this.mode();
    if (mode === 'nothing') return [];
    if (mode === 'matching' || !isKnown(mode)) return [':'];
    return [this.toUpstream(this.setting.head) ?? 'HEAD'];
  }

  /** A branch named alone also goes where the config says. */
  mapped(refspec: string): string {
    if (refspec.includes(':') || refspec.startsWith('+')) return refspec;
    const ref = `refs/heads/${branchName(refspec)}`;
    for (const rule of this.all(`remote.${this.remote}.push`)) {
      const [, force, from = '', to = ''] = rule.match(/^(\+?)(.*):(.+)$/) ?? [];
      const [start = '', end] = from.split('*');
      const fits =
        end === undefined ? `refs/heads/${branchName(from)}` === ref : ref.startsWith(start) && ref.endsWith(end);
      const middle = ref.slice(start.length, ref.length - (end?.length ?? 0));
      if (to && fits) return `${force}${ref}:${to.split('*').join(middle)}`;
    }
    return this.toUpstream(branchName(refspec)) ?? refspec;
  }

  private toUpstream(branch: string): string | undefined {
    const upstream = /^(upstream|tracking)$/.test(this.mode()) && this.all(`branch.${branch}.merge`).at(-1);
    return upstream ? `${branch}:${upstream}` : undefined;
  }

  private mode(): string {
    return this.all('push.default').at(-1) ?? 'simple';
  }

  private all(wanted: string): string[] {
    return this.setting.settings.filter(([key]) => key === wanted).map(([, value]) => value);
  }
}
