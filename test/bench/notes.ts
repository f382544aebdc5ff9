export const AREAS = 'payment cart email search refund invoice login upload export report stock coupon'.split(' ');
export const THINGS = 'form webhook queue cache token schema timeout index retry limit session migration job'.split(
  ' ',
);

export function noteFiles(count: number, withPaths: boolean) {
  const notes = Array.from({ length: count }, (_, index) => {
    const [area, thing] = [AREAS[index % AREAS.length], THINGS[index % THINGS.length]];
    const text = `---
title: The ${area} ${thing} keeps rule r${index}
tags: [${area}, ${thing}]
paths: [${withPaths ? `"src/${area}/**", "**/*.${thing}.ts"` : ''}]
status: active
source: PR #${index + 1}, 2026-09-18
---
Every ${area} request passes the ${thing} first, so changing it needs step s${index} and a staged deploy.
The detail explains how this was found. See [[note-${(index * 7) % count}]].
`;
    return [`docs/brain/note-${index}.md`, text];
  });
  return Object.fromEntries(notes);
}
