// What one plan costs through yah, and through a plain loop of `claude -p`. The model is scripted: it makes the same
// edits on both sides and does not think. So this compares what each side sends, and not how well a model works there.
import { parseConfig } from '../../companion/src/base/config/config.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { bash, result, scriptSessions, textOf, verdict } from '../rig/slices.ts';
import { blocksOf, priceOf, promptCache, tokensIn } from './cost/prompt-cache.ts';
import { building, FILES, fixing, PHASES, reading } from './cost/shop.ts';

const JUDGE = parseConfig({}).config.roles.judge;
const summaryOf = ({ name, doneWhen }) => `Added ${name}, with tests. Now ${doneWhen}`;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Runs one side in a project of its own. Its requests are priced here, so a side cannot gain by counting too little. */
async function onOneSide(script, drive) {
  const sandbox = createSandbox();
  const repo = await sandbox.repo({ ...FILES, '.github/yah.yml': 'commands: { test: npm test }\n' });
  const [sessions, usageOf] = [scriptSessions((session) => script(session, repo)), promptCache()];
  let usd = 0;
  const priced = (body, step) => {
    const usage = { ...usageOf(body), output_tokens: tokensIn(step) };
    usd += priceOf(body.model, usage);
    return { ...step, usage };
  };
  const step = Object.assign(async (body) => priced(body, await sessions.step(body)), { repeat: true });
  const model = await startModel({ steps: [step], side: (body) => priced(body, { text: 'ok' }) });
  Object.assign(sandbox.env, model.env);
  try {
    const { usd: reported, branch } = await drive(repo, sandbox, sessions);
    if (!(Math.abs(reported / usd - 1) < 0.01)) throw new Error(`A side reported $${reported}, and used $${usd}.`);
    const work = await repo.git('ls-tree', '-r', branch, 'src', 'test');
    const turns = model.requests.filter(({ kind }) => kind === 'turn');
    return { usd, work, requests: turns.length, sessions: sessions.seen };
  } finally {
    model.close();
    sandbox.remove();
  }
}

function throughYah() {
  const script = ({ phase: label, kind, text, body }) => {
    const [, root] = textOf(body.messages).match(/Primary working directory: (.+)/);
    const phase = PHASES.find(
      (each) => each.label === label || (!label && text.includes(`Done when: ${each.doneWhen}`)),
    );
    if (kind === 'judge') return [reading(root, phase.source), ...verdict()];
    return [
      ...(kind === 'build' ? building(root, phase) : [fixing(root, phase)]),
      bash(`yah wrap --stdin --done <<'EOF'\nAdd ${phase.name}\nEOF`),
      result('phase-done', summaryOf(phase)),
    ];
  };
  return onOneSide(script, async (repo, sandbox, sessions) => {
    for (const args of [
      ['plan', 'adopt', 'plan.md'],
      ['run', '--plan'],
    ])
      await repo.yah(args, { reject: true });
    const held = sessions.names().join(', ');
    if (held !== 'P1 build, judge, P2 build, P2 fix-verify, judge, P3 build, judge')
      throw new Error(`It held: ${held}.`);
    const entries = sandbox.data.read('runs/spend.jsonl').split('\n').filter(Boolean).map(JSON.parse);
    const { phases } = JSON.parse((await repo.yah(['plan', 'show', '--json'])).stdout);
    return { usd: sum(entries.map(({ usd = 0 }) => usd)), branch: phases.at(-1).branch };
  });
}

/** The loop wastes nothing: one call reads the plan, one checks and commits, and a failure is fixed in the same session. */
function throughALoop(reviewer: string[]) {
  const script = ({ text }, { path: root }) => {
    const [, job, label] = text.match(/(Build|Review) (P\d) of plan\.md/);
    const phase = PHASES.find((each) => each.label === label);
    if (job === 'Review')
      return [bash('cat plan.md; git show'), reading(root, phase.source), { text: 'Read it all. Pass.' }];
    const commit = bash(`npm test && git add -A && git commit -qm 'Add ${phase.name}'`);
    const again = phase.fix ? [fixing(root, phase), commit] : [];
    return [reading(root, 'plan.md'), ...building(root, phase), commit, ...again, { text: summaryOf(phase) }];
  };
  return onOneSide(script, async (repo) => {
    let usd = 0;
    const ask = async (prompt: string, more: string[] = []) => {
      const args = ['-p', prompt, '--permission-mode', 'auto', '--output-format', 'json', ...more];
      usd += JSON.parse((await repo.run('claude', args, { reject: true })).stdout).total_cost_usd;
    };
    for (const { label } of PHASES) {
      await ask(`Build ${label} of plan.md, run the checks, and commit.`);
      await ask(`Review ${label} of plan.md, which is the last commit.`, reviewer);
    }
    return { usd, branch: 'main' };
  });
}

export default async function measure() {
  const yah = await throughYah();
  const loop = await throughALoop(['--model', JUDGE.model, '--effort', JUDGE.effort]);
  const cheaper = await throughALoop([]);
  if (yah.work !== loop.work || yah.work !== cheaper.work) throw new Error('The two sides built different files.');
  const promptOf = ({ body }) => JSON.stringify(blocksOf(body)).length;
  const bodyOf = ({ body }) => JSON.stringify(body).length;
  const [[slice, judge], [plain]] = [yah.sessions, loop.sessions];
  return [
    { name: 'First request of plain `claude -p`, in characters', value: promptOf(plain), unit: '' },
    { name: "A slice's first request, over that", value: promptOf(slice) / promptOf(plain), unit: 'x', atMost: 0.5 },
    { name: "The same for the whole bodies, with auto mode's data", value: bodyOf(slice) / bodyOf(plain), unit: 'x' },
    {
      name: "A judge's first request, over the plain one",
      value: promptOf(judge) / promptOf(plain),
      unit: 'x',
      atMost: 0.5,
    },
    { name: `Three phases through a plain loop, in ${loop.requests} requests, in dollars`, value: loop.usd, unit: '' },
    { name: `Through yah, in ${yah.requests} requests, over that`, value: yah.usd / loop.usd, unit: 'x', atMost: 0.5 },
    {
      name: "The same, where the loop's reviews use the builder's cheaper model",
      value: yah.usd / cheaper.usd,
      unit: 'x',
    },
  ];
}
