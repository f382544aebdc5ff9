import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { resolveModules } from '../../companion/src/repo/modules/modules.ts';
import { withModule } from '../../companion/src/repo/modules/switch.ts';
import { contextRepo } from './context/rig.ts';
import { json } from './rig.ts';

const skill = (name: string, more = '') => `---\r\nname: ${name}\r\n${more}---\r\nText.\r\n`;

describe('modules', () => {
  it('are switched by the policy, then the environment, then flags, and turn on what they need', () => {
    expect(
      resolveModules(
        { benchmark: { enabled: true }, knowledge: false, workflow: true },
        '-workflow, verbose',
        '-verbose',
      ),
    ).toMatchObject({
      intelligence: { isOn: true, source: 'default' },
      knowledge: { isOn: false, source: 'policy' },
      workflow: { isOn: false, source: 'YAH_MODULES' },
      verbose: { isOn: false, source: 'flag' },
      telemetry: { isOn: true, source: 'needed by benchmark' },
    });
  });

  it.each([
    ['', 'modules:\n  verbose: true\n'],
    ['# Ours.\r\njudge:   required', '# Ours.\r\njudge:   required\r\nmodules:\r\n  verbose: true\r\n'],
    ['modules:\n    verbose: false # loud\nmap: "off"\n', 'modules:\n    verbose: true # loud\nmap: "off"\n'],
    ['modules:\n    workflow: true\nmap: "off"\n', 'modules:\n    verbose: true\n    workflow: true\nmap: "off"\n'],
    ['modules: { workflow: true }\n', 'modules: { verbose: true, workflow: true }\n'],
    ['modules: {}\n', 'modules: { verbose: true }\n'],
    ['modules:\n  verbose:\n    providers: []\n', 'modules:\n  verbose:\n    enabled: true\n    providers: []\n'],
  ])('are spliced into %j', (before, after) => {
    expect(withModule(before, 'verbose', true)).toBe(after);
    expect(withModule(after, 'verbose', true)).toBe(after);
  });

  it('are not switched where that would change another key, or in a broken policy', () => {
    expect(() => withModule('modules:\n  verbose: &no false\nauto_merge: *no\n', 'verbose', true)).toThrow(
      'will not edit',
    );
    expect(() => withModule('judge: maybe\n', 'verbose', true)).toThrow('.github/yah.yml:1');
  });

  it('name the best provider that is installed, and report what was dropped', async () => {
    const repo = await contextRepo({
      'src/cart.tsx': 'cart();\n',
      '.claude/skills/folder-name/SKILL.md': skill('house-review'),
      '.github/yah.yml': `modules:
  wokflow: true
  workflow:
    providers:
      - { id: absent, type: skill, priority: 99 }
      - { id: house-review, type: skill, priority: 50 }
      - { id: loud, type: core, priority: high }
`,
    });
    const claude = repo.sandbox.at(repo.sandbox.env.CLAUDE_CONFIG_DIR);
    claude.write({
      'skills/adhd/SKILL.md': skill('i-have-adhd', 'disable-model-invocation: true\r\n'),
      'plugins/installed_plugins.json': json({ plugins: { 'taste@x': [{ installPath: join(claude.path, 'taste') }] } }),
      'taste/skills/taste/SKILL.md': skill('design-taste-frontend'),
    });
    expect((await repo.yah(['modules', 'enable', 'workflow', 'taste-formatting'])).stdout).toMatchInlineSnapshot(`
      "module            state  source               provider
      concise-output    on     default              skill i-have-adhd, only if the user has started it
      intelligence      on     default              yah intel
      knowledge         on     default              yah wiki
      taste-formatting  on     policy               skill design-taste-frontend
      workflow          on     policy               skill house-review
      telemetry         off    default              yah benchmark status
      benchmark         off    default              yah guide module-benchmark
      verbose           off    default              --verbose
      problem: there is no module "wokflow"
      problem: provider 3 of workflow was dropped: its priority is missing or wrong"
    `);
    expect((await repo.context('cart')).modules).toEqual([
      expect.stringMatching(/^concise-output: /),
      'taste-formatting: skill design-taste-frontend',
      'workflow: skill house-review',
    ]);
    expect(await repo.yah(['modules', 'enable', 'nothing'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('no module "nothing"'),
    });
  });
});
