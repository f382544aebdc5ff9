// Starts a workflow run for each event that calls for one.
import { setMaxListeners } from 'node:events';
import { restLogin } from '../model/access.ts';
import { finishCheck, finishSuite, openSuite, reopenSuite, startCheck } from '../model/checks.ts';
import { holds, interpolate } from './expressions.ts';
import { runJob } from './job.ts';
import { triggeredBy } from './triggers.ts';

const mostRuns = 1000;

function contextsOf(hub, run, { event, place }) {
  const github = {
    event: event.payload,
    event_name: event.name,
    actor: restLogin(hub, event.actor),
    repository: hub.name,
    repository_owner: hub.name.split('/')[0],
    sha: place.sha,
    ref: place.ref,
    ref_name: place.ref.replace(/^refs\/\w+\//, ''),
    head_ref: event.payload.pull_request?.head.ref ?? '',
    base_ref: event.payload.pull_request?.base.ref ?? '',
    workflow: run.name,
    workflow_ref: `${hub.name}/${run.path}@${place.ref}`,
    run_id: run.databaseId,
    run_number: run.runNumber,
    run_attempt: run.runAttempt,
    server_url: hub.web,
    api_url: hub.url,
    graphql_url: `${hub.url.replace(/\/v3$/, '')}/graphql`,
  };
  return { github, inputs: run.inputs, vars: {}, needs: {}, runner: { os: 'Linux' } };
}

export function startRunner(hub, machine) {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const running = new Set();
  const triggers = new Map();
  const groups = new Map();

  /** A group holds one running and one waiting; a newer arrival cancels the one that waits. False when cancelled. */
  async function inTurn(concurrency, contexts, work) {
    const name = interpolate(concurrency?.group ?? concurrency, contexts);
    if (name && groups.has(name)) {
      groups.get(name)?.(false);
      if (!(await new Promise((go) => groups.set(name, go)))) return false;
    } else if (name) groups.set(name, undefined);
    try {
      await work();
    } finally {
      const next = groups.get(name);
      if (next) groups.set(name, undefined);
      else groups.delete(name);
      next?.(true);
    }
    return true;
  }

  async function runJobs(suite, { workflow, event }, runContexts) {
    const untrusted = event.pull?.fork || event.actor === 'dependabot';
    const results = {};
    async function attempt(id) {
      const job = workflow.jobs[id];
      const needed = await Promise.all([job.needs ?? []].flat().map(async (other) => [other, await resultOf(other)]));
      const failed = needed.some(([, { result }]) => result !== 'success');
      const contexts = {
        ...runContexts,
        github: { ...runContexts.github, job: id },
        needs: Object.fromEntries(needed),
        failed,
      };
      const check = startCheck(hub, suite, interpolate(job.name ?? id, contexts));
      let result = holds(job.if, contexts) ? 'cancelled' : 'skipped';
      if (result !== 'skipped') {
        await inTurn(job.concurrency, contexts, async () => {
          result = await runJob({ hub, machine, signal: stop.signal }, { workflow, job, check, contexts, untrusted });
        });
      }
      finishCheck(hub, check, result);
      return { result, outputs: check.outputs };
    }
    function resultOf(id) {
      results[id] ??= attempt(id);
      return results[id];
    }
    const ids = Object.keys(workflow.jobs);
    const ended = await Promise.all(ids.map(resultOf));
    // A job with `continue-on-error` stays a failed check, in a run that succeeds.
    const counted = ended.filter((_, at) => !workflow.jobs[ids[at]]['continue-on-error']);
    return counted.find(({ result }) => !['success', 'skipped'].includes(result))?.result ?? 'success';
  }

  async function carryOut(suite) {
    const trigger = triggers.get(suite);
    // Whatever raised the event finishes first.
    await Promise.resolve();
    if (trigger.workflow.problem) return finishSuite(hub, suite, 'startup_failure');
    if (trigger.event.needsApproval && suite.run.runAttempt === 1) return finishSuite(hub, suite, 'action_required');
    const contexts = contextsOf(hub, suite.run, trigger);
    let conclusion = 'cancelled';
    await inTurn(trigger.workflow.concurrency, contexts, async () => {
      conclusion = await runJobs(suite, trigger, contexts);
    });
    finishSuite(hub, suite, conclusion);
  }

  function launch(suite) {
    const run = carryOut(suite)
      .catch((error) => hub.problems.push(error))
      .finally(() => running.delete(run));
    running.add(run);
  }

  hub.listeners.push((event) => {
    if (!hub.workflows || stop.signal.aborted) return;
    for (const trigger of triggeredBy(hub, event)) {
      if (triggers.size >= mostRuns) {
        hub.problems.push(new Error(`${mostRuns} workflow runs have started: something wakes itself without end.`));
        return;
      }
      const { workflow, place } = trigger;
      const cause = {
        event: event.name,
        actor: event.actor,
        depth: event.depth ?? 0,
        inputs: event.payload.inputs ?? {},
      };
      const suite = openSuite(hub, place.headSha, {
        name: workflow.name,
        path: workflow.path,
        branch: place.branch,
        ...cause,
      });
      triggers.set(suite, trigger);
      launch(suite);
    }
  });

  /** Also approves a run that waits for approval. */
  hub.rerun = ({ suite }) => {
    reopenSuite(suite);
    if (triggers.has(suite)) launch(suite);
  };

  return {
    running,
    rerun: hub.rerun,
    async stop() {
      stop.abort();
      await Promise.all(running);
    },
  };
}
