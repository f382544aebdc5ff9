// The installed launcher and its completion, typed into each real shell.
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { AWKWARD_HOME } from '../machine/machine.ts';
import { terminalForTest } from '../machine/terminal.ts';
import { projectsForTest } from './projects.ts';

const TASK = 'fix "this" $(touch x) `id` $HOME; * é';

test.each([
  ['bash', { '.bashrc': 'PS1="ready> "\n' }],
  ['zsh', { '.zshrc': 'PS1="ready> "\nautoload -U compinit; compinit -u\n' }],
  [
    'fish',
    {
      // With this folder there, fish starts no reader of manual pages in the background.
      '.local/share/fish/generated_completions/none': '',
      '.config/fish/config.fish': 'function fish_prompt; echo "ready> "; end\nset fish_autosuggestion_enabled 0\n',
    },
  ],
])('%s', async (shell, files) => {
  const { sandbox, home, shop, recordLaunches } = await projectsForTest({ homeName: AWKWARD_HOME });
  sandbox.install(shell);
  sandbox.env.LANG = 'C.UTF-8';
  const started = recordLaunches();
  home.write(files);
  await home.yah(['setup', '--install-launcher', '--yes'], { env: { SHELL: join(sandbox.bin, shell) } });
  expect((await home.yah(['doctor'])).stdout).toMatch(/✓ launcher/);

  const { shows, type, press } = await terminalForTest(sandbox, home, [shell, '-i']);
  await shows('ready>');
  for (const [typed, completed] of [
    ['yah setu', 'yah setup'],
    ['--ti', 'yah setup --tier'],
    ['p', 'yah setup --tier pro'],
    ['--launcher=z', '--launcher=zsh'],
    ['--install-rules .gitc', '--install-rules .gitconfig'],
  ]) {
    await type(typed);
    await press('Tab');
    await shows(completed);
  }
  await press('C-u');
  await type('yah sh');
  await press('Tab');
  await shows('yah shop');
  await type(`'${TASK}'; echo "ended ${shell === 'fish' ? '$status' : '$?'} in $PWD"`);
  await press('Enter');
  await shows(`ended 7 in ${shop.path}`);
  expect(started()).toEqual({ args: [`/yah:auto ${TASK}`], cwd: shop.path });
});

test('PowerShell', async () => {
  const { sandbox, home, shop, setup, recordLaunches } = await projectsForTest({ homeName: "Zoë O'Neil (work)" });
  // conda-forge's pwsh is a script that does not work through a link.
  sandbox.env.PATH += delimiter + dirname(which.sync('pwsh'));
  Object.assign(sandbox.env, { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', LANG: 'C.UTF-8' });
  const started = recordLaunches();
  await setup('--install-launcher', '--launcher', 'powershell');
  expect((await home.yah(['doctor'])).stdout).toMatch(/✓ launcher/);
  home.write({
    'try.ps1': `foreach ($line in 'yah setu', 'yah setup --ti', 'yah setup --tier ') {
      (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText -join ' '
    }
    yah shop '${TASK}'
    "$LASTEXITCODE $PWD"
    'Piped words' | yah plan next`,
  });
  const { all } = await home.run('pwsh', ['-File', 'try.ps1']);
  expect(all.split('\n').slice(0, 4)).toEqual(['setup', '--tier', 'pro max5 max20 api', `7 ${shop.path}`]);
  expect(started()).toEqual({ args: [`/yah:auto ${TASK}`], cwd: shop.path });
  expect(shop.read('STATE.md')).toContain('Piped words');
});
