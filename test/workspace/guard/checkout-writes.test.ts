import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { judgeToolCall } from '../../../companion/src/workspace/guard/push-guard.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const sandbox = createSandbox();
afterAll(sandbox.remove);
const [shop, clone] = ['shop', 'shop-build'].map((name) => join(sandbox.home, name));
for (const folder of [shop, clone]) mkdirSync(folder);
symlinkSync(shop, join(clone, 'link'));

function judge(tool_input, { tool_name = 'Bash', cwd = clone } = {}) {
  const env = { HOME: sandbox.home, YAH_CHECKOUT: JSON.stringify([shop]), YAH_CLONE: cwd };
  return judgeToolCall({ cwd, tool_name, tool_input }, env);
}
const lines = (text: string) => text.trim().split('\n');

test.each(
  lines(`
git -C ../shop checkout -- cart.js
git -C ~/shop/src stash
git --git-dir=SHOP/.git branch -D old
git --work-tree SHOP checkout .
GIT_DIR=SHOP/.git git config user.name x
export GIT_DIR=SHOP/.git; git config --unset user.name
cd SHOP && git clean -fdx
cd ../shop; npm install
pushd SHOP; cat a > b
(cd link && touch x)
echo x > SHOP/.env
npm test 2>> ../shop/log
npm test &> link/log
echo x | tee -a SHOP/notes
d=SHOP; rm -rf "$d/node_modules"
rm "SHOP/$name"
rm -rf ..
rm -rf ../sh*
mv SHOP/a .
cp .env.example SHOP/.env
cp -t SHOP a b
timeout 5 rmdir SHOP/src
sed -i s/a/b/ SHOP/a
find SHOP -name '*.log' -delete
find SHOP -exec rm {} +
echo x | xargs touch SHOP/a
npx prettier --write SHOP
npm --prefix=SHOP install
make -CSHOP
dd if=a of=SHOP/a
bash -c 'cd SHOP && make'
cd SHOP && sh build.sh
python3 -c "open('SHOP/a', 'w')"
node -e "fs.rmSync('../shop/a')"`),
)('refuses %s', (command) => {
  expect(judge({ command: command.replaceAll('SHOP', shop) })).toMatchObject({
    about: 'checkout',
    reason: expect.stringContaining(shop),
  });
});

test.each(
  lines(`
git -C SHOP log --oneline -5
git -C SHOP status && git -C SHOP diff > mine.patch
git -C SHOP branch --show-current; git -C SHOP stash list; git -C SHOP config --get user.name
git clone SHOP ../copy
git commit -m "Stop reading SHOP"
cd SHOP && ls -la | head 2>&1 && grep -r cart . 2>/dev/null
cd SHOP && cat a > ../shop-build/a; cd - && npm test
cp -r SHOP/fixtures .
timeout 5 cat SHOP/a
sed -n 1,5p SHOP/a | sort
find SHOP -name '*.js' -exec wc -l {} +
diff -r SHOP .
echo SHOP > path.txt
node -e "console.log(fs.readFileSync('SHOP/a'))"
rm -rf SHOP-build/dist ../shop-old * "$TMP"
ls ..`),
)('allows %s', (command) => {
  expect(judge({ command: command.replaceAll('SHOP', shop) })).toEqual({ kind: 'allow' });
});

test('a forbidden push from the checkout counts as a push', () => {
  expect(judge({ command: 'git -C ../shop push origin main' })).toMatchObject({ about: 'push' });
});

test('a clone inside the checkout may be edited, and the rest may not', () => {
  const inside = { tool_name: 'Write', cwd: join(shop, 'build') };
  expect(judge({ file_path: join(shop, 'build/a.js') }, inside)).toEqual({ kind: 'allow' });
  expect(judge({ file_path: join(shop, 'a.js') }, inside)).toMatchObject({ about: 'checkout' });
});
