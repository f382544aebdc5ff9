// What GPT is asked for each job, and what it may reach while it works.

interface Job {
  instructions: string;
  /** No job has both, so that a web page cannot talk it into sending code away. */
  reaches: 'the web' | 'the repository' | 'nothing';
}

export const JOBS = {
  research: {
    reaches: 'the web',
    instructions:
      'Research the question above on the web. Use several sources, primary ones first, and give the URL and date ' +
      'for each claim. Say where they disagree and what you could not confirm.',
  },
  review: {
    reaches: 'the repository',
    instructions:
      'Review the repository in your working directory as the brief above asks. You can only read it. Report the ' +
      'defects that you can show, worst first, each with its file and line and an input that triggers it.',
  },
  mockup: {
    reaches: 'nothing',
    instructions:
      'Draw the interface that the brief above describes with your image tool: one image a screen, with realistic ' +
      'text. Leave the images where the tool saves them. Then give the layout, sizes and colours needed to build it.',
  },
  critique: {
    reaches: 'nothing',
    instructions:
      'Critique the attached screenshots against the brief above. Rank the problems by harm to a user. For each, ' +
      'name the screenshot, the place in it and the change to make. Report only what you can see.',
  },
} satisfies Record<string, Job>;

export type JobName = keyof typeof JOBS;

export function promptFor(job: JobName, brief: string, imageNames: string[]): string {
  const attached = imageNames.length > 0 ? [`The attached images, in order: ${imageNames.join(', ')}.`] : [];
  const form = 'Begin with the answer in at most 150 words. Then write a line of three hyphens, and then the detail.';
  return [brief, ...attached, JOBS[job].instructions, form].join('\n\n');
}
