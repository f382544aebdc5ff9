import { expect, test } from 'vitest';
import { withOldExamples } from '../../companion/src/proof/doctests.ts';

const python = (prose: string, answer: number) =>
  `def cents(dollars):\n    """${prose}\n\n    >>> cents(1)\n    ${answer}\n    """\n    return dollars * 100\n`;
const rust = (prose: string, answer: number) =>
  `//! ${prose}\n//! \`\`\`\n//! assert_eq!(shop::cents(1), ${answer});\n//! \`\`\`\npub fn cents(dollars: u32) -> u32 { dollars * 100 }\n`;
const page = (prose: string, answer: number) => `${prose}\n\n>>> cents(1)\n${answer}\n`;

test.each([
  ['money.py', python],
  ['src/lib.rs', rust],
  ['README.rst', page],
])('new prose or line endings in %s lose no example', (path, text) => {
  expect(withOldExamples(path, text('Old.', 100), text('New.', 100).replaceAll('\n', '\r\n'))).toBeUndefined();
});

test('an edited Python example comes back before the lines that run it', () => {
  const main = "if __name__ == '__main__':\n    doctest.testmod()\n";
  expect(withOldExamples('money.py', python('Old.', 100), python('Old.', 101) + main)).toBe(
    `${python('Old.', 101)}\ndef _old_example_0():\n    """Old.\n\n    >>> cents(1)\n    100\n    """\n\n${main}`,
  );
});

test('an edited Rust example comes back on an item that only rustdoc sees', () => {
  expect(withOldExamples('src/lib.rs', rust('Old.', 100), rust('Old.', 101))).toBe(
    `${rust('Old.', 101)}\n/// Old.\n/// \`\`\`\n/// assert_eq!(shop::cents(1), 100);\n/// \`\`\`\n#[cfg(doctest)]\npub struct OldExample0;\n`,
  );
});

test('a page with an edited example goes back whole', () => {
  expect(withOldExamples('README.rst', page('Old.', 100), page('New.', 101))).toBe(page('Old.', 100));
});
