// Rust keeps unit tests in the file that they test. Pure.

/** An attribute that compiles an item only for tests, with the attributes and comments above it. */
const OPENING = /^(?:(?:#\[.*\]|\/\/\/.*)\r?\n)*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)/m;
/** Strings and comments are matched too, so that a bracket in one is passed over. */
const TOKEN = /\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'|\/\/.*|\/\*[\s\S]*?\*\/|[[\](){};]/g;
const REST_OF_LINE = /^[ \t]*(\/\/.*)?(\r?\n|$)/;

/** The items at the top level that exist only for tests: modules, test functions and what they import. */
export function testItemsIn(text: string): string[] {
  const items: string[] = [];
  let rest = text;
  for (let start = rest.search(OPENING); start >= 0; start = rest.search(OPENING)) {
    const item = firstItemIn(rest.slice(start));
    items.push(item);
    rest = rest.slice(start + item.length);
  }
  return items;
}

/** An item ends with the first line that ends in `}` or `;` outside all brackets. */
function firstItemIn(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ('[({'.includes(token)) depth++;
    if ('])}'.includes(token)) depth--;
    const ending = depth === 0 && '};'.includes(token) && REST_OF_LINE.exec(text.slice(index + 1));
    if (ending) return text.slice(0, index + 1 + ending[0].length);
  }
  return text;
}

/** `product`, with the tests of `other` in place of its own. Those that both have stay where they are. */
export function withTestsOf(product: string, other: string): string {
  const [own, wanted] = [testItemsIn(product), testItemsIn(other)];
  const kept = own.filter((item) => !wanted.includes(item)).reduce((text, item) => text.replace(item, ''), product);
  return wanted.filter((item) => !own.includes(item)).reduce((text, item) => text.replace(/\n?$/, '\n') + item, kept);
}
