// The look of the board's page, saved or live.
export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --lane: #f3f5f7; --card: #fff; --edge: #d1d9e0; --ink: #1f2328;
  --quiet: #59636e; --good: #1a7f37; --waiting: #8a5c00; --bad: #cf222e; --accent: #0969da }
@media (prefers-color-scheme: dark) { :root { --page: #0d1117; --lane: #151b23; --card: #212830; --edge: #3d444d;
  --ink: #f0f6fc; --quiet: #a5adb8; --good: #56d364; --waiting: #e3b341; --bad: #ff7b72; --accent: #6cb6ff } }
body { margin: 0; padding: 24px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif;
  overflow-wrap: anywhere }
h1 { margin: 0; font-size: 22px }
header p, footer { margin: 4px 0; color: var(--quiet) }
meter { width: 120px; margin-right: 8px }
.progress { display: flex; gap: 2px; margin: 10px 0 }
.progress i { flex: 1; height: 6px; border-radius: 3px; background: var(--edge) }
.progress .done, .progress .in-review { background: var(--good) } .progress .in-review { opacity: .5 }
.progress .building { background: var(--accent) } .progress .needs-you { background: var(--bad) }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)); gap: 12px; margin: 20px 0 12px }
main section { padding: 10px; border-radius: 10px; background: var(--lane) }
main h2 { margin: 0 2px; font-size: 13px; color: var(--quiet) }
article { position: relative; margin-top: 10px; padding: 10px 12px; border: 1px solid var(--edge); border-radius: 8px;
  background: var(--card) }
article.here, article.active { border-color: var(--accent) }
article.active { box-shadow: 0 0 0 1px var(--accent) }
#needs-you article { border-color: var(--bad) }
h3 { margin: 0; font-size: 14px }
h2 span, h3 span { color: var(--quiet) }
h3 a { color: inherit; text-decoration: none }
h3 a::after { content: ""; position: absolute; inset: 0 }
h3 a:hover { text-decoration: underline }
article details, article p a { position: relative }
article p, #head p { margin: 6px 0 0 }
.tag { display: inline-block; padding: 0 8px; border: 1px solid var(--edge); border-radius: 10px; font-size: 12px }
a, .here .tag:last-child { color: var(--accent) }
ul, ol { margin: 0; padding: 0; list-style: none; font-size: 13px }
ul li { margin-top: 4px }
.plain, summary { color: var(--quiet); font-size: 13px }
summary { margin-top: 4px; cursor: pointer }
.good, header .good { color: var(--good) } li.good::before { content: "✓ " }
.waiting, header .waiting { color: var(--waiting) } li.waiting::before { content: "○ " }
.bad, header .bad { color: var(--bad) } li.bad::before { content: "✕ " }
code { font-size: 12px }
#offline { position: fixed; inset: auto 0 0; margin: 0; padding: 10px 16px; background: var(--bad); color: var(--page) }
body:has(dialog[open]) { overflow: hidden }
dialog { inset: 0 0 0 auto; width: min(760px, 100vw); max-width: none; height: 100dvh; max-height: none; padding: 0;
  border: 0; background: var(--page); color: inherit; box-shadow: 0 0 0 1px var(--edge) }
dialog::backdrop { background: #0007 }
dialog > div { display: flex; flex-direction: column; height: 100% }
#close { position: absolute; top: 10px; right: 14px; width: 40px; height: 40px; border: 0; border-radius: 20px;
  background: var(--lane); color: inherit; font-size: 20px; cursor: pointer }
#head { flex: none; max-height: 58%; overflow: auto; padding: 16px 20px }
#head h2 { margin: 0 44px 0 0; font-size: 18px }
dialog h4 { margin: 14px 0 0; color: var(--quiet); font-size: 12px; letter-spacing: .04em; text-transform: uppercase }
dialog > div > h4 { margin: 0; padding: 10px 20px 4px; border-top: 1px solid var(--edge); background: var(--lane) }
.pictures { display: flex; gap: 10px; margin-top: 8px; overflow-x: auto }
.pictures a { flex: none; max-width: 200px; color: var(--quiet); font-size: 12px; text-decoration: none }
.pictures img { display: block; width: 180px; height: 112px; object-fit: cover; object-position: top;
  border: 1px solid var(--edge); border-radius: 6px }
#scroller { flex: 1; overflow: auto; padding: 4px 20px 16px; background: var(--lane) }
#log { font: 12px/1.6 ui-monospace, monospace }
#log:empty::after { content: "No run has said anything about it yet."; color: var(--quiet) }
#log li { display: flex; gap: 10px; white-space: pre-wrap }
#log time { flex: none; color: var(--quiet) }
#log .detail { color: var(--quiet) }
@media (max-width: 600px) {
  body { padding: 16px }
  meter { width: 56px }
  .pictures img { width: 120px; height: 75px }
  main { grid-template-columns: 1fr }
  main section:not(:has(article)) { display: none }
  #needs-you { order: -3 } #building { order: -2 } #in-review { order: -1 }
}`;
