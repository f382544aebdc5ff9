// `npm run demo`: yah's main job from end to end, on the committed bundles, with no account and no network.
import { readSection } from '../../action/src/map/section.ts';
import { startGitHub } from '../rig/github/github.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { scriptSessions } from '../rig/slices.ts';
import { approveOnceBuilt, buildReceipts, checkTrunk, setUpReceipts } from './receipts.ts';

const heading = (text: string) => console.log(`\n=== ${text} ===\n`);

console.log(`In this demo the model is scripted and GitHub is a local stand-in.
git, the \`claude\` program, the \`yah\` CLI and the Action are the real ones.
Watch P3: its session skips a test that it broke, and the proof sends it back.`);

function showMap() {
  heading('The proof and the map that the Action drew on PR #3');
  console.log(readSection(github.pull(3).body, 'map'), '\n');
}

const sandbox = createSandbox();
const github = await startGitHub(sandbox, { name: 'acme/receipts' });
const model = await startModel({ steps: [scriptSessions(buildReceipts).step] });
Object.assign(sandbox.env, github.env, model.env);
try {
  const repo = await setUpReceipts(sandbox, github);
  heading('The approved plan: yah tree plan');
  console.log((await repo.yah(['tree', 'plan'])).all);

  heading('yah run --plan');
  const running = repo.yah(['run', '--plan'], { stdout: 'inherit', stderr: 'inherit', all: false });
  // The trunk wants a review, so the whole stack stands before any of it merges.
  if (await approveOnceBuilt(github, running, showMap)) console.log('(a reviewer approves all three)');
  const run = await running;
  await github.settled();

  heading('The trunk');
  const { history, missing, passed } = await checkTrunk(sandbox, github);
  console.log(history);
  const merged = github.pulls.filter(({ state }) => state === 'MERGED').length;
  const isWhole = run.exitCode === 0 && merged === 3 && missing.length === 0 && passed === 4;
  console.log(
    `\n${merged} of 3 phases merged, and ${passed} of 4 tests pass on the trunk, in ${Math.round(process.uptime())} s.`,
  );
  process.exitCode = isWhole ? 0 : 1;
} finally {
  model.close();
  await github.close();
  sandbox.remove();
}
