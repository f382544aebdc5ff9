import { expect, onTestFinished, test, vi } from 'vitest';
import { repositoryOf } from './rig.ts';

test.each([
  ['composer.json', '{}', ['phpunit.xml'], 'vendor\\bin\\phpunit'],
  ['Gemfile', '', ['bin/rails', 'test/a_test.rb'], 'ruby bin/rails test'],
  ['pom.xml', '<project/>', ['mvnw'], '.\\mvnw -B test'],
])('the check of a %s is one that cmd.exe can start', (manifest, text, others, run) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
  const { projects } = repositoryOf({ [manifest]: text, ...Object.fromEntries(others.map((path) => [path, ''])) }).map;
  expect(projects[0].commands.map((command) => command.run)).toEqual([run]);
});
