import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { evidenceFrom } from '../../../companion/src/proof/verify/evidence.ts';
import { publishingStep } from '../../../companion/src/repo/checks/hazards.ts';
import { readScript } from '../../../companion/src/repo/checks/shell/script.ts';
import { repositoryOf } from '../rig.ts';

const read = (text: string) => readScript(repositoryOf(), text);

describe('a script', () => {
  it.each([
    'npm publish',
    'vitest run && pnpm -r publish --no-git-checks',
    'npm i -g npm@11 && pnpm run ci-publish',
    'pnpm dlx pkg-pr-new publish',
    'NODE_ENV=production npx wrangler deploy',
    'if [ -n "$CI" ]; then ./scripts/deploy.sh; fi',
    'sh -c "cargo test && cargo publish"',
    'node scripts/publish.mjs',
    'npx semantic-release',
    'git push --tags',
    'docker push shop:latest',
    'python -m twine upload dist/*',
    'mvn verify deploy',
    './gradlew test publishToSonatype',
    'echo "$(npm publish)"',
    'go run ./cmd/deploy',
    'git -C site push',
    'docker buildx build --push .',
    'aws s3 sync dist s3://shop/site',
  ])('publishes: %s', (text) => expect(publishingStep(read(text).calls)).toBeDefined());

  it.each([
    'vitest run test/deploy.test.ts',
    'eslint deploy publish',
    'npm publish --dry-run',
    'cargo test --release',
    'dotnet test -c Release',
    'node --test test/publish.js',
    'npm run test:deploy',
    'publint',
    'python3 -m pytest tests/deploy',
    'cargo test -p deploy',
    'echo npm publish',
    'uv run pytest deploy',
    'pnpm --filter deploy lint',
    'go test ./cmd/deploy',
    'node scripts/validate-deploy.js',
    'npm run publish:dry',
  ])('does not publish: %s', (text) => expect(publishingStep(read(text).calls)).toBeUndefined());

  it.each([
    '',
    'true',
    ':',
    'exit 0',
    'echo ok',
    'jest || true',
    'jest || exit 0',
    'jest; echo done',
    'true || jest',
    'exit 0; jest',
    'echo a && echo b',
    '(jest || :)',
    'node -e ""',
    'node -e "process.exit(0)"',
    '# jest',
    'jest &',
    'jest | tee log',
  ])('cannot fail: %s', (text) => expect(read(text).alwaysPasses).toBe(true));

  it.each([
    'jest',
    'echo start && jest',
    'jest && echo done',
    'lint || true; jest',
    'jest || exit 1; echo ok',
    'set -e; jest; echo ok',
    'exit 1',
    'false',
    'set -o pipefail; jest | tee log',
    '(lint || true) && jest',
  ])('can fail: %s', (text) => expect(read(text).alwaysPasses).toBe(false));
});

describe('evidence', () => {
  it('keeps the failure, its detail and the summary out of a long log, and marks the gaps', () => {
    const chatter = (count: number) => Array.from({ length: count }, (_, index) => `compiling ${index}`);
    const log = [
      ...chatter(5000),
      '\x1b[31mFAIL\x1b[0m cart.test.ts',
      '  expected 2, got 1',
      ...chatter(5000),
      '1 failed',
    ];
    const evidence = evidenceFrom(log.join('\r\n'));
    expect(evidence).toMatch(/^… 4999 lines left out\n.*\nFAIL cart.test.ts\n {2}expected 2, got 1\n/);
    expect(evidence).toMatch(/1 failed$/);
  });

  it('is bounded for any output', () => {
    const line = fc.oneof(fc.string({ maxLength: 400, size: 'max' }), fc.constantFrom('FAIL x', 'Error: y'));
    fc.assert(
      fc.property(
        fc.array(line, { maxLength: 300, size: 'max' }),
        (lines) => evidenceFrom(lines.join('\n')).length < 17_000,
      ),
      { seed: 1, numRuns: 20 },
    );
  });
});
