// Shows Markdown in Chromium much as GitHub does: its stylesheet, its column and Mermaid, with no network.
import { chromium } from 'playwright-core';
import which from 'which';
import { projectPath } from '../../rig/project.ts';
import { toHtml } from './samples.ts';

export function startChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const executablePath = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error(`Put one of ${names.join(', ')} on PATH.`);
  return chromium.launch({ executablePath });
}

export async function openPage(browser, theme: 'light' | 'dark' = 'light') {
  const page = await browser.newPage({ viewport: { width: 846, height: 100 }, colorScheme: theme, offline: true });
  await page.setContent(
    '<!doctype html><body class="markdown-body" style="margin:0;padding:16px;font-size:14px"><main>',
  );
  await page.addStyleTag({ path: projectPath('node_modules/github-markdown-css/github-markdown.css') });
  await page.addStyleTag({ content: 'main > :first-child { margin-top: 0 !important } figure { text-align: center }' });
  await page.addScriptTag({ path: projectPath('node_modules/mermaid/dist/mermaid.min.js') });

  /** Rejects when a diagram does not parse. */
  const show = (markdown: string) =>
    page.evaluate(
      async ({ html, theme }) => {
        document.querySelector('main').innerHTML = html;
        mermaid.initialize({ startOnLoad: false, theme: theme === 'dark' ? 'dark' : 'default' });
        for (const [index, code] of document.querySelectorAll('code.language-mermaid').entries()) {
          const { svg } = await mermaid.render(`graph${index}`, code.textContent);
          code.parentElement.outerHTML = `<figure>${svg}</figure>`;
        }
      },
      { html: toHtml(markdown), theme },
    );
  return { page, show };
}
