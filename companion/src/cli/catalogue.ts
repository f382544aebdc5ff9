// The list of commands. It is plain data, because loading every command takes ten times as long as starting Node.
import { Command } from 'commander';

/** Each command is a file in `commands/`. The first group is all that `yah --help` shows. */
export const GROUPS: Record<string, Record<string, string>> = {
  'Every day:': {
    open: 'Start Claude Code in a project, to plan a task or carry on.',
    where: 'Show the plan, its pull requests and the next step.',
    plan: 'Adopt an approved plan, and read or edit it.',
    run: "Build the plan's phases unattended, one pull request each.",
    steer: 'Send a note to the run, without stopping it.',
    prove: "Show whether a phase's last commit finishes it.",
    wrap: 'Commit your own work, and write down the next step.',
    sync: 'Update your branches after pull requests have merged.',
  },
  'Setting up:': {
    setup: 'Set up this machine.',
    init: 'Set up this repository.',
    doctor: 'Check the setup of both.',
    completion: "Print a shell's completion script.",
  },
  'Following a plan:': {
    tree: "Draw the phase map: the stack, and one phase's files.",
    board: 'Show the phases as a board, or live in a browser.',
    retro: 'Show where past runs spent money and had to retry.',
    worktrees: 'List or remove the clones that runs build in.',
  },
  'Working on a phase yourself:': {
    switch: "Check out a phase's branch.",
    verify: 'Run the checks that your change calls for.',
    pr: 'Push this branch, and open or update its pull request.',
    judge: 'Have a model review a pull request, and post its verdict.',
    restack: 'Merge each branch of a stack into those above it, and push.',
    finish: 'Choose to submit, keep or discard this branch.',
  },
  'Reading the code, at no model cost:': {
    context: 'Name the files and lines that a task needs.',
    impact: 'Show what a change affects, and what to run.',
    review: 'Show a diff of limited size, with what to check in it.',
    map: "List the repository's packages and checks (not the phase map).",
    wiki: 'List the design documents, and those that look stale.',
    intel: 'Update the file index that `yah context` searches.',
    modules: 'Turn optional parts of these commands on or off.',
    benchmark: 'Measure the time, tokens and checks that some work takes.',
  },
  'Mostly run by skills and workflows:': {
    auto: 'Name the step that a session should take next.',
    brain: "Find and write the repository's notes.",
    guide: 'Print a guide for a model.',
    audit: "Print an audit's checklist, or record its findings.",
    gpt: 'Ask GPT for research, a review, a mockup or a critique.',
    hosted: 'Run one step of a yah workflow on a GitHub runner.',
  },
};

export const COMMAND_NAMES = Object.values(GROUPS).flatMap(Object.keys);

/** Commands that have only a name and a summary, which is all that a list needs. */
export function listedCommands(groups = Object.entries(GROUPS)): Command[] {
  return groups.flatMap(([heading, summaries]) =>
    Object.entries(summaries).map(([name, summary]) => new Command(name).description(summary).helpGroup(heading)),
  );
}

export async function loadCommand(name: string): Promise<Command> {
  return (await import(`./commands/${name}.ts`)).default;
}
