import { expect, test } from 'vitest';
import { isOlder } from '../../companion/src/base/versions.ts';

test.each([
  ['2.9.5', '2.34', true],
  ['2.1.99', '2.1.295', true],
  ['2.34.0', '2.34', false],
  ['2.34', '2.34.1', true],
  ['3.0.0', '2.1.295', false],
])('%s is older than %s: %s', (version, least, expected) => expect(isOlder(version, least)).toBe(expected));
