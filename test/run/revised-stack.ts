// A finished stack with open pull requests, made with git alone, and a plan file that a test can revise.
import { expect } from 'vitest';
import { withRecord } from '../../action/src/map/record.ts';
import { claim } from '../rig/slices.ts';
import { scene } from './scene.ts';

/** A phase is its name, or `name:2` once its done-when has been rewritten. It writes that number to `src/<name>.js`. */
const partsOf = (phase: string) => [...phase.split(':'), '1'].slice(0, 2);

export const planText = (phases: string[]) =>
  `# Shop\n\n${phases
    .map(partsOf)
    .map(
      ([name, version], index) =>
        `### P${index + 1} ${name}\nBranch: shop/${name}\nDone when: ${name} is at ${version}.\n`,
    )
    .join('\n')}`;

export function buildingToPlan({ text }) {
  const [, name, version] = text.match(/DONE WHEN: (\w+) is at (\d+)/);
  return claim({ [`src/${name}.js`]: `// ${version}` });
}

export async function builtStack(names: string[], { filesOf = (_name: string) => ({}), ...options } = {}) {
  const made = await scene({
    script: buildingToPlan,
    plan: planText(names),
    state: '',
    policy: 'auto_merge: true\nauthors: [owner]\njudge: off\n',
    ...options,
  });
  const { repo, github, sandbox } = made;
  const phases = names.map((title, index) => ({
    label: `P${index + 1}`,
    title,
    branch: `shop/${title}`,
    base: index === 0 ? 'main' : `shop/${names[index - 1]}`,
    pr: github && index + 1,
  }));
  for (const { title, branch } of phases) {
    await repo.git('switch', '--quiet', '--create', branch);
    await repo.commit({ [`src/${title}.js`]: '// 0\n' }, `Begin ${title}`);
    await repo.commit({ [`src/${title}.js`]: '// 1\n', ...filesOf(title) }, `Finish ${title}`);
  }
  await repo.git('switch', '--quiet', 'main');
  if (github) await repo.git('push', '--quiet', '--all', '--set-upstream', 'origin');
  for (const { label, title, branch, base } of github ? phases : []) {
    const body = withRecord('', { v: 1, plan: 'Shop', phase: label, phases });
    github.open({ head: branch, base, title: `${label} ${title}`, body });
    github.status(branch, 'yah/phase', 'success', 'Verified: test');
  }
  const lines = phases.map(
    ({ label, title, branch, pr }) => `- [x] ${label} ${title} | branch ${branch}${pr ? ` | PR #${pr}` : ''}`,
  );
  repo.write({
    'STATE.md': `## Plan: Shop (plan.md)\n${lines.join('\n')}\n\n## 2020-01-01\n- Next: Review the stack\n`,
  });

  const succeed = async (...args: string[]) => {
    const { exitCode, all } = await repo.yah(args);
    expect(exitCode, all).toBe(0);
    return all;
  };
  await succeed('plan', 'adopt', 'plan.md');
  return {
    ...made,
    succeed,
    revise(revised: string[], ...flags: string[]) {
      repo.write({ 'plan.md': planText(revised) });
      return succeed('plan', 'adopt', 'plan.md', ...flags);
    },
    land() {
      sandbox.data.write({ 'config.json': '{"auto_merge": true}' });
      return succeed('run', '--plan');
    },
    /** The phases that a branch on origin has, in the form that `revise` takes, sorted. */
    async contentOf(branch: string) {
      const paths = await repo.git('--git-dir', github.gitDir, 'ls-tree', '-r', '--name-only', branch, 'src');
      return paths
        .split('\n')
        .map((path) => `${path.slice(4, -3)}:${github.file(branch, path).slice(3).trim()}`.replace(/:1$/, ''));
    },
    /** Such as `#1 OPEN shop/cart on main`. */
    pulls: () => github.pulls.map(({ number, state, head, base }) => `#${number} ${state} ${head} on ${base}`),
  };
}
