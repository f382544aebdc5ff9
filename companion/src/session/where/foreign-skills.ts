// A plan or a CLAUDE.md written for another plugin, or a fork of this one, names skills that are not installed.

import { join } from 'node:path';
import { claudeFolder } from '../../base/config/data-folder.ts';
import { quietly } from '../../base/errors.ts';
import { skimTextIfPresent } from '../../base/files/text.ts';
import type { Checkout } from '../../base/git/checkout.ts';

const SKILL = /(?<![\w/:.])\/(?!yah:)[a-z][\w-]{0,30}:(?:auto|start|wrap|phases|where|tree|deep|resume)(?![\w-])/gi;

export const foreignSkills = (text: string): string[] => [...new Set(text.match(SKILL))];

export function foreignSkillsInInstructions({ root }: Checkout): string[] {
  const folders = [root, join(root, '.claude'), claudeFolder()];
  return folders.flatMap((folder) => foreignSkills(quietly(() => skimTextIfPresent(join(folder, 'CLAUDE.md'))) ?? ''));
}
