// action/src/map/escape.ts
var BREAK = "\u200B";
var CONTROLS = /[\p{Cc}\u2028\u2029]/gu;
var DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;
function clip(text2, max) {
  if (text2.length <= max) return text2;
  return `${text2.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}\u2026`;
}
function plainLine(text2) {
  return text2.replace(CONTROLS, " ").replace(DIRECTION_OVERRIDES, "").replace(/^\s*:(?=:)|#(?=#\[)/g, `$&${BREAK}`);
}

// companion/src/base/errors.ts
function quietly(step) {
  try {
    return step();
  } catch {
    return void 0;
  }
}

// companion/src/base/files/json.ts
function parseJson(text2) {
  try {
    return JSON.parse(text2);
  } catch {
    return void 0;
  }
}
function asRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : void 0;
}
function asText(value) {
  return typeof value === "string" && value !== "" ? value : void 0;
}
function asNumber(value) {
  return typeof value === "number" && Number.isFinite(value) ? value : void 0;
}

// companion/src/base/files/text.ts
var MOST_TEXT_BYTES = 4 * 1024 * 1024;
var withoutMark = (text2) => text2.replace(/^\uFEFF/, "");

// companion/src/base/config/settings.ts
function expecting(expected, accept) {
  return (value, key, problems) => {
    const accepted = accept(value);
    if (accepted === void 0) {
      problems.push({ key, message: `${key} must be ${expected}, not ${JSON.stringify(value).slice(0, 60)}` });
    }
    return accepted;
  };
}
function numberWhere(expected, holds) {
  return expecting(expected, (value) => {
    const number = asNumber(value);
    return number !== void 0 && holds(number) ? number : void 0;
  });
}
function oneOf(choices) {
  return expecting(
    `one of ${choices.join(", ")}`,
    (value) => choices.find((choice) => choice === asText(value)?.trim().toLowerCase())
  );
}
var anObject = expecting("an object", asRecord);
function entries(readerOf) {
  return (value, key, problems) => {
    const given = Object.entries(anObject(value, key, problems) ?? {});
    const read = given.flatMap(([name2, each]) => {
      const path = key ? `${key}.${name2}` : name2;
      const reader = readerOf(name2);
      if (!reader && !/^[$/_#]/.test(name2)) problems.push({ key: path, message: `${path} is not a setting` });
      const accepted = reader?.(each, path, problems);
      return accepted === void 0 ? [] : [[name2, accepted]];
    });
    return Object.fromEntries(read);
  };
}
function table(readers) {
  return entries((name2) => Object.hasOwn(readers, name2) ? readers[name2] : void 0);
}
var positive = numberWhere("a number above 0", (value) => value > 0);
var notNegative = numberWhere("a number from 0 up", (value) => value >= 0);
var count = numberWhere("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
var optIn = expecting("true or false", (value) => typeof value === "boolean" ? value : void 0);
var text = expecting("text", (value) => value === null ? "" : typeof value === "string" ? value.trim() : void 0);
var name = expecting("a name", (value) => asText(asText(value)?.trim()));
var names = expecting(
  "a list of names",
  (value) => Array.isArray(value) && value.every(asText) ? value.map((each) => each.trim()) : void 0
);
var modelNames = expecting('a list of parts of model names, such as ["fable", "opus-5"]', (all) => {
  const parts = names(all, "", []);
  return parts?.every((part) => /^[\w[](?:[\w[\] :/@-]|\.(?=\w))*$/.test(part)) ? parts : void 0;
});
var folderInRepo = expecting("a folder inside the repository", (value) => {
  const path = asText(value)?.trim().replaceAll("\\", "/") ?? "";
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return /^([/~]|[a-z]:)/i.test(path) || parts.includes("..") ? void 0 : asText(parts.join("/"));
});
var TIERS = ["pro", "max5", "max20", "api"];
var AGENTS = ["claude", "codex"];
var EFFORTS = ["low", "medium", "high", "xhigh"];
var role = (value, key, problems) => {
  const [model2, ...rest] = name(value, key, problems)?.split(/\s+/) ?? [];
  if (!model2) return void 0;
  if (rest.length === 0) return { model: model2 };
  const effortProblems = [];
  const effort2 = oneOf(EFFORTS)(rest.join(" "), `the effort of ${key}`, effortProblems);
  problems.push(...effortProblems.map(({ message }) => ({ key, message })));
  return { model: model2, effort: effort2 };
};
var project = table({ path: name, prod: text, trunks: names });
function withDefault(reader, usual) {
  return Object.assign(reader.bind(void 0), { usual });
}
var SETTINGS = {
  tier: oneOf(TIERS),
  amber: positive,
  wrap_soon: positive,
  wrap_now: positive,
  pace_slack: withDefault(notNegative, 15),
  catch_up_pct: withDefault(positive, 20),
  premium_models: withDefault(modelNames, ["fable", "mythos"]),
  recent_days: withDefault(notNegative, 14),
  brain_dir: withDefault(folderInRepo, "docs/brain"),
  recall_max_chars: withDefault(count, 1e4),
  auto_merge: withDefault(optIn, false),
  ultracode: withDefault(optIn, false),
  sandbox: withDefault(optIn, false),
  roles: table({
    main: role,
    scout: role,
    mechanical: role,
    judge: role,
    critic: role,
    review_fallback: role,
    premium: role
  }),
  critic_week_skip_pct: withDefault(notNegative, 50),
  agent: withDefault(oneOf(AGENTS), "claude"),
  codex: withDefault(optIn, false),
  codex_takes_over: withDefault(optIn, false),
  codex_prices: table({ input: notNegative, cached_input: notNegative, output: notNegative }),
  codex_model: withDefault(name, "gpt-6.1-sol"),
  codex_effort: withDefault(name, "high"),
  codex_timeout_minutes: withDefault(positive, 15),
  proof_time_box_seconds: withDefault(notNegative, 30),
  run_iterations: withDefault(count, 8),
  run_budget_usd: positive,
  run_iteration_minutes: withDefault(positive, 45),
  run_idle_minutes: withDefault(positive, 15),
  run_total_hours: withDefault(positive, 6),
  run_checks_wait_minutes: withDefault(notNegative, 30),
  run_watch_days: withDefault(notNegative, 7),
  run_week_stop_pct: withDefault(positive, 80),
  notify_command: text,
  statusline: withDefault(optIn, true),
  statusline_command: text,
  clear_and_continue: withDefault(optIn, false),
  projects: entries(() => project)
};
var readSettings = table(SETTINGS);
var DEFAULTS = Object.fromEntries(
  Object.entries(SETTINGS).flatMap(([key, reader]) => "usual" in reader ? [[key, reader.usual]] : [])
);

// companion/src/base/config/config.ts
var TIER_PRESETS = {
  pro: { amber: 1e5, wrap_soon: 12e4, wrap_now: 16e4, run_budget_usd: 5 },
  max5: { amber: 12e4, wrap_soon: 15e4, wrap_now: 2e5, run_budget_usd: 10 },
  max20: { amber: 15e4, wrap_soon: 2e5, wrap_now: 26e4, run_budget_usd: 15 },
  api: { amber: 8e4, wrap_soon: 1e5, wrap_now: 15e4, run_budget_usd: 5 }
};
function parseConfig(json) {
  const problems = asRecord(json) ? [] : [{ key: "", message: "the file must hold one JSON object" }];
  const given = readSettings(asRecord(json) ?? {}, "", problems) ?? {};
  const tier = given.tier ?? "max5";
  const role2 = (name2, model2, effort2) => ({
    model: given.roles?.[name2]?.model ?? model2,
    effort: given.roles?.[name2]?.effort ?? effort2
  });
  const roles = {
    main: role2("main", "opus", "high"),
    scout: role2("scout", "sonnet", "low"),
    mechanical: role2("mechanical", "opus", "medium"),
    judge: role2("judge", "opus", "high"),
    critic: role2("critic", given.codex ? "codex" : "fable", "high"),
    review_fallback: role2("review_fallback", "opus", "high"),
    premium: role2("premium", "fable", "high")
  };
  const config2 = { ...DEFAULTS, ...TIER_PRESETS[tier], ...given, tier, roles, projects: given.projects ?? {} };
  config2.wrap_soon = Math.min(config2.wrap_soon, given.wrap_now ?? Infinity);
  config2.wrap_now = Math.max(config2.wrap_now, config2.wrap_soon);
  config2.amber = Math.min(config2.amber, config2.wrap_soon);
  return { config: config2, problems };
}

// companion/src/session/mod/after-wrap.ts
function wrapAfterCall(before, command, result) {
  const { isError, result: output } = asRecord(result) ?? {};
  if (isError) return void 0;
  const printed = asText(asRecord(output)?.stdout) ?? "";
  if (/\bwrap\b/.test(command) && /^Safe to \/clear\.$/m.test(printed))
    return { hasCommitted: /^Committed /m.test(printed), next: printed.match(/^NEXT (.+)/m)?.[1] };
  return command.includes("auto --hand-over") ? before : void 0;
}
var asksAQuestion = (answer) => /[?\uff1f][*_)"\u201d]*(\s|$)/.test(answer);
var MOST_CLEARS_IN_A_ROW = 10;
function mayGoOn(wrap, earlier) {
  const before = earlier.at(-1);
  if (earlier.length >= MOST_CLEARS_IN_A_ROW) return false;
  return !before || wrap.hasCommitted || before.hasCommitted && wrap.next !== before.next;
}
function taskAfterClear(step) {
  if (step === "start") return "Take up NEXT. The user wants no run, so skip the hand-over when you wrap.";
  return step === "continue" ? "" : void 0;
}

// companion/src/session/mod/engine.ts
function asStatuslineInput(usage, model2, effort2) {
  const { context: context2, rateLimits, promptCache: cache2 } = usage;
  const windows = rateLimits.map(({ kind, percentUsed, resetsAt = "" }) => [
    kind,
    { used_percentage: percentUsed, resets_at: Date.parse(resetsAt) / 1e3 }
  ]);
  return {
    model: { id: model2, display_name: displayNameOf(model2) },
    effort: { level: effort2 },
    context_window: { current_usage: { input_tokens: context2.tokens } },
    rate_limits: Object.fromEntries(windows),
    prompt_cache: cache2 && {
      warm: cache2.isWarm,
      ttl: cache2.ttl,
      expires_at: (cache2.expiresAt ?? 0) / 1e3,
      caching_observed: cache2.expiresAt !== void 0
    }
  };
}
function displayNameOf(id) {
  const [, family, major, minor] = id.match(/claude-([a-z]+)-(\d+)(?:-(\d{1,2})\b)?/) ?? [];
  if (!family) return id;
  return `${family.charAt(0).toUpperCase()}${family.slice(1)} ${major}${minor ? `.${minor}` : ""}`;
}

// companion/src/session/mod/file-copies.ts
var FileCopies = class {
  copies = /* @__PURE__ */ new Map();
  /** The files that the last work used, and whether it read their text. */
  used = /* @__PURE__ */ new Map();
  /**
   * Runs `work` on fresh copies of the files that it used last time. If it asks for another, that is copied too and the
   * work is done again, so `work` must change nothing but through the disk.
   */
  async run(files, work) {
    const fresh = new Map(this.used);
    await this.copy(files, fresh);
    for (; ; ) {
      const used = /* @__PURE__ */ new Map();
      const writes = /* @__PURE__ */ new Map();
      const use = (path, needsText) => {
        used.set(path, needsText || used.get(path) === true);
        return this.copies.get(path);
      };
      const result = work({
        text: (path) => use(path, true)?.text,
        stat: (path) => use(path, false)?.stats,
        write: (path, text2) => void writes.set(path, text2),
        // A mod cannot ask about a process. A run that has died is known by its pid file, which is no longer touched.
        isAlive: () => true
      });
      const missed = [...used].filter(([path, needsText]) => !fresh.has(path) || needsText && !fresh.get(path));
      if (missed.length === 0) {
        this.used = used;
        this.copies = new Map([...this.copies].filter(([path]) => used.has(path)));
        await Promise.all([...writes].map(([path, text2]) => replace(files, path, text2).catch(() => {
        })));
        return result;
      }
      for (const [path, needsText] of missed) fresh.set(path, needsText);
      await this.copy(files, new Map(missed));
    }
  }
  async copy(files, paths) {
    const copyOne = async ([path, needsText]) => {
      const [old, stats] = [this.copies.get(path), await files.stat(path).catch(() => void 0)];
      const isSame = old?.stats?.size === stats?.size && old?.stats?.mtimeMs === stats?.mtimeMs;
      const kept = isSame ? old?.text : void 0;
      const text2 = kept ?? (stats && needsText ? await files.read(path).catch(() => void 0) : void 0);
      this.copies.set(path, { stats, text: text2 });
    };
    await Promise.all([...paths].map(copyOne));
  }
};
async function replace(files, path, text2) {
  const draft = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  await files.write(draft, text2);
  await files.rename(draft, path);
}

// companion/src/session/statusline/commands.ts
var OWN_SCRIPT = /you-are-here\/(?:bin|scripts|plugin\/dist|yah\/[^/]+\/(?:dist|scripts))\/statusline\.(?:cjs|py)/;
function callsStatuslineOf(plugin, command) {
  const slashed = (text2) => text2.replaceAll("\\", "/");
  return OWN_SCRIPT.test(slashed(command)) || slashed(command).includes(`${slashed(plugin)}/dist/statusline.cjs`);
}

// companion/src/base/text/terminal.ts
var STYLES = { bold: 1, dim: 2, red: 31, green: 32, amber: 33 };
var NOT_PLAIN_ASCII = /[^ -~]/;
var styled = (style, text2) => `\x1B[${STYLES[style]}m${text2}\x1B[0m`;
function columnsOf(text2) {
  if (!NOT_PLAIN_ASCII.test(text2)) return text2.length;
  const bare = text2.replace(/[\u0300-\u036f\u200b-\u200d]/g, "");
  return bare.length + (bare.match(/[\u1100-\u115f\u231a-\ud7a3\uf900-\uff60\uffe0-\uffe6]/g)?.length ?? 0);
}

// companion/src/session/statusline/fit.ts
var SEPARATOR = " | ";
var MARGIN_COLUMNS = 4;
function fitLine(segments2, { width, colour }) {
  const shown = segments2.map((segment) => ({ ...segment, text: printable(segment.text) }));
  const tooWide = () => columnsOf(shown.map(({ text: text2 }) => text2).join(SEPARATOR)) > width;
  const leastNeededFirst = tooWide() ? shown.toSorted((a, b) => a.keep - b.keep) : [];
  for (const segment of leastNeededFirst) {
    if (segment.short && tooWide()) segment.text = printable(segment.short);
  }
  for (const segment of leastNeededFirst) {
    if (shown.length > 1 && tooWide()) shown.splice(shown.indexOf(segment), 1);
    else while (segment.text !== "" && tooWide()) segment.text = [...segment.text].slice(0, -1).join("");
  }
  const paint = ({ text: text2, colour: name2 }) => colour && name2 ? styled(name2, text2) : text2;
  return shown.map(paint).join(SEPARATOR);
}
function printable(text2) {
  return NOT_PLAIN_ASCII.test(text2) ? plainLine(text2) : text2;
}

// companion/src/agents/usage/limits.ts
var MINUTE_MS = 6e4;
var WEEK_MS = 7 * 24 * 60 * MINUTE_MS;
var LONGEST_WINDOW_MS = 5 * WEEK_MS;
var TRUSTED_FOR_MS = 6 * 60 * MINUTE_MS;
var RESAVED_AFTER_MS = 10 * MINUTE_MS;
function limitsFromStatusline(rateLimits, seenAt) {
  return readWindows(rateLimits, (window) => ({
    usedPct: asNumber(window.used_percentage),
    resetsAt: fromSeconds(window.resets_at),
    seenAt: fromSeconds(window.seen_at) ?? seenAt,
    savedAt: fromSeconds(window.saved_at)
  }));
}
function mergeLimits(file, incoming, now) {
  const limits = fromFile(file, now);
  let changed = false;
  for (const [name2, reading] of Object.entries(incoming)) {
    if (!reading || reading.resetsAt <= now || !supersedes(reading, limits[name2])) continue;
    limits[name2] = { ...reading, savedAt: now };
    changed = true;
  }
  return { limits, toSave: changed ? JSON.stringify(toFile(limits)) : void 0 };
}
function weekPace({ seven_day: week2 }, now = Date.now()) {
  if (!week2 || week2.resetsAt <= now) return void 0;
  const usedPct = Math.round(week2.usedPct);
  const pacePct = Math.max(0, Math.round(100 * (1 - (week2.resetsAt - now) / WEEK_MS)));
  return { usedPct, pacePct, ahead: usedPct - pacePct, resetsAt: week2.resetsAt };
}
function supersedes(reading, saved) {
  if (!saved) return true;
  const resetsLater = reading.resetsAt - saved.resetsAt;
  if (Math.abs(resetsLater) > MINUTE_MS) return resetsLater > 0;
  if (reading.seenAt === void 0) return reading.usedPct > saved.usedPct;
  const seenLater = reading.seenAt - (saved.seenAt ?? saved.savedAt ?? 0);
  if (reading.usedPct > saved.usedPct) return seenLater >= 0 || saved.seenAt === void 0;
  return seenLater > (reading.usedPct < saved.usedPct ? MINUTE_MS : RESAVED_AFTER_MS);
}
function fromFile(json, now) {
  const file = asRecord(json);
  const saved = limitsFromStatusline({ ...asRecord(file?.pools), ...file });
  return where(saved, ({ resetsAt }) => resetsAt > now && resetsAt < now + LONGEST_WINDOW_MS);
}
function toFile(limits) {
  const windows = Object.entries(limits).map(([name2, reading]) => [
    name2,
    reading && {
      used_percentage: reading.usedPct,
      resets_at: reading.resetsAt / 1e3,
      seen_at: reading.seenAt && reading.seenAt / 1e3,
      saved_at: reading.savedAt && reading.savedAt / 1e3
    }
  ]);
  const { five_hour, seven_day, ...pools } = Object.fromEntries(windows);
  return { five_hour, seven_day, pools };
}
function readWindows(windows, read) {
  const limits = {};
  for (const [name2, window] of Object.entries(asRecord(windows) ?? {})) {
    const { usedPct, resetsAt, ...times } = read(asRecord(window) ?? {});
    if (usedPct !== void 0 && usedPct >= 0 && resetsAt !== void 0) limits[name2] = { usedPct, resetsAt, ...times };
  }
  return limits;
}
function where(limits, keep) {
  return Object.fromEntries(Object.entries(limits).filter(([, reading]) => reading && keep(reading)));
}
function fromSeconds(value) {
  const seconds = asNumber(value);
  return seconds && Math.round(seconds * 1e3);
}

// companion/src/agents/usage/marks.ts
function contextMark(tokens, config2) {
  if (tokens >= config2.wrap_now) return "wrap now";
  if (tokens >= config2.wrap_soon) return "wrap";
  return tokens >= config2.amber ? "amber" : "green";
}
function paceMark({ ahead }, config2) {
  if (ahead > config2.pace_slack) return "ahead";
  return -ahead >= config2.catch_up_pct ? "behind" : "on pace";
}
function isPremium(model2, config2) {
  return config2.premium_models.some((name2) => model2.toLowerCase().includes(name2.toLowerCase()));
}
function formatTokens(tokens) {
  if (tokens < 1e3) return String(tokens);
  return tokens < 1e6 ? `${Math.floor(tokens / 1e3)}k` : `${Math.floor(tokens / 1e5) / 10}M`;
}

// companion/src/session/statusline/segments.ts
var KEEP = { usual: 1, model: 2, pr: 3, branch: 4, warning: 5, run: 6, waiting: 7, phase: 8, context: 9 };
var NEARLY_SPENT_PCT = 80;
var CONTEXT_COLOURS = { green: "green", amber: "amber", wrap: "red", "wrap now": "red" };
function segmentsOf(snapshot, config2) {
  const parts = [model, context, fiveHour, week, branch, pr, phase, waiting, run, cache];
  return parts.flatMap((part) => part(snapshot, config2) ?? []);
}
function model({ model: { id, name: name2 = id, effort: effort2 } }, config2) {
  if (!name2) return void 0;
  const text2 = effort2 ? `${name2} ${effort2}` : name2;
  if (!isPremium(`${id} ${name2}`, config2)) return { text: text2, short: name2, keep: KEEP.model };
  return { text: `${text2} PREMIUM`, short: name2, colour: "red", keep: KEEP.warning };
}
function context({ tokens }, config2) {
  if (tokens === void 0) return void 0;
  const mark = contextMark(tokens, config2);
  const colour = CONTEXT_COLOURS[mark];
  return { text: formatTokens(tokens) + (colour === "red" ? ` ${mark}` : ""), colour, keep: KEEP.context };
}
function fiveHour({ limits: { five_hour: window }, undated, now }) {
  const used = window && window.resetsAt > now ? window.usedPct : undated.fiveHour;
  if (used === void 0) return void 0;
  const text2 = `5h ${Math.round(used)}%`;
  return used < NEARLY_SPENT_PCT ? { text: text2, keep: KEEP.usual } : { text: text2, colour: "red", keep: KEEP.warning };
}
function week({ limits, undated, now }, config2) {
  const pace = weekPace(limits, now);
  if (!pace)
    return undated.week === void 0 ? void 0 : { text: `wk ${Math.round(undated.week)}%`, keep: KEEP.usual };
  const short = `wk ${pace.usedPct}%`;
  const texts = { text: `${short} (pace ${pace.pacePct}%)`, short };
  const mark = paceMark(pace, config2);
  if (mark === "ahead") return { ...texts, colour: "red", keep: KEEP.warning };
  if (mark === "behind") return { ...texts, colour: "green", keep: KEEP.usual };
  return { ...texts, colour: pace.usedPct >= NEARLY_SPENT_PCT ? "amber" : void 0, keep: KEEP.usual };
}
function branch({ branch: branch2 }) {
  return branch2 ? { text: branch2, short: clip(branch2, 20), keep: KEEP.branch } : void 0;
}
function pr({ pr: pr2 }) {
  return pr2 ? { text: `PR#${pr2}`, keep: KEEP.pr } : void 0;
}
function phase({ where: where2 }) {
  if (!where2?.plan) return void 0;
  const tag = clip(where2.plan.title.split(/[\s:,]/, 1)[0] ?? "", 16).toUpperCase();
  const short = (where2.phase ? `${where2.phase.label}/${where2.plan.total}` : "done") + (where2.stale ? "?" : "");
  return { text: `${tag} ${short}`.trim(), short, keep: KEEP.phase };
}
function waiting({ where: where2 }) {
  const count2 = where2?.waitingOnYou;
  return count2 ? { text: `${count2} waiting on you`, short: `${count2} on you`, colour: "amber", keep: KEEP.waiting } : void 0;
}
function run({ run: run2 }) {
  if (!run2) return void 0;
  const keep = KEEP.run;
  if (run2.state === "died") return { text: `RUN ${run2.target} died`, short: "RUN died", colour: "red", keep };
  const ending = run2.watcher ? " waiting" : ` exit ${run2.exit}`;
  const short = `RUN ${run2.target}${run2.state === "ended" ? ending : ""}`;
  const detail = run2.state === "ended" ? run2.reason : run2.activity;
  const well = run2.state === "running" || run2.exit === 0 || run2.exit === 8;
  return { text: detail ? `${short}: ${clip(detail, 48)}` : short, short, colour: well ? "green" : "amber", keep };
}
function cache({ cacheCold }) {
  return cacheCold ? { text: "cache cold", colour: "amber", keep: KEEP.warning } : void 0;
}

// companion/src/base/text/time.ts
function localTime(time) {
  return new Date(time - new Date(time).getTimezoneOffset() * 6e4).toISOString().slice(0, 19);
}
var localMinute = (time) => localTime(time).slice(0, 16).replace("T", " ");

// companion/src/agents/usage/log.ts
var HEADER = "date,time,five_hour_pct,week_pct,week_pace_pct,model";
function withUsageRow(log, limits, model2, now) {
  const week2 = weekPace(limits, now);
  if (!week2) return void 0;
  const [date, time] = localMinute(now).split(" ");
  const fiveHour2 = limits.five_hour && Math.round(limits.five_hour.usedPct);
  const row = [date, time, fiveHour2, week2.usedPct, week2.pacePct, model2.replace(/[^\w .[\]-]/g, "")].join(",");
  const otherDays = rowsOf(log).filter((each) => !each.startsWith(`${date},`));
  return [HEADER, ...otherDays, row, ""].join("\n");
}
function rowsOf(log = "") {
  return log.split(/\r?\n/).filter((line) => line !== "" && !line.endsWith(HEADER));
}

// companion/src/agents/usage/transcript.ts
var FIRST_READ_BYTES = 32 * 1024;
var SEARCHED_BYTES = 32 * 1024 * 1024;
function tokensOf(usage) {
  const count2 = (key) => Math.max(0, asNumber(asRecord(usage)?.[key]) ?? 0);
  return {
    input: count2("input_tokens"),
    cacheWrite: count2("cache_creation_input_tokens"),
    cacheRead: count2("cache_read_input_tokens"),
    output: count2("output_tokens")
  };
}
function contextOf({ input, cacheWrite, cacheRead }) {
  return input + cacheWrite + cacheRead;
}

// companion/src/base/git/checkout.ts
var branchNamedIn = (head) => head?.match(/^ref: refs\/heads\/(.+)/)?.[1];

// companion/src/plan/paths.ts
function stampFrom(files) {
  return files.map((stats) => stats ? `${stats.ino ?? 0}:${stats.size}:${stats.mtimeMs}` : "").join();
}

// companion/src/plan/summary.ts
function summaryFrom(json, branch2, stamp) {
  const saved = json;
  if (saved?.v !== 1) return void 0;
  const phase2 = saved.phases.find((each) => each.branch === branch2) ?? saved.phases[0];
  return {
    stale: withoutInodes(saved.stamp) !== withoutInodes(stamp),
    kind: saved.kind,
    plan: saved.plan,
    phase: phase2,
    next: phase2 ? phase2.next : saved.next,
    waitingOnYou: saved.waitingOnYou
  };
}
var withoutInodes = (stamp) => stamp.replace(/(?<=^|,)\d+:/g, "");

// companion/src/run/status.ts
var HEARTBEAT_MS = 5e3;
var SHOWN_FOR_MS = 3 * 24 * 36e5;
function statusFrom(json, touched, now, lives) {
  const record = json;
  if (touched === void 0 || now - touched > SHOWN_FOR_MS || typeof record?.pid !== "number") return void 0;
  const watcher = record.watcher && lives(record.watcher, record.pidSpace) ? record.watcher : void 0;
  if (record.exit !== void 0) return { ...record, watcher, state: "ended" };
  return {
    ...record,
    state: now - touched < 12 * HEARTBEAT_MS && lives(record.pid, record.pidSpace) ? "running" : "died"
  };
}

// companion/src/session/nudges/session.ts
var KEPT_FOR_MS = 3 * 24 * 36e5;
function numbersToSave(file, { model: model2, tokens }, now) {
  const saved = numbersIn(file);
  const roughly = (size = -1) => Math.floor(size / 1e4);
  const unchanged = saved.model === model2 && roughly(saved.tokens) === roughly(tokens);
  return unchanged ? void 0 : JSON.stringify({ model: model2, tokens, at: now });
}
function numbersIn(file) {
  const saved = asRecord(file);
  return { model: asText(saved?.model), tokens: asNumber(saved?.tokens), at: asNumber(saved?.at) ?? 0 };
}

// companion/src/session/where/pull-cache.ts
function pullCacheFrom(json) {
  const cache2 = json;
  return cache2?.v === 1 ? cache2 : void 0;
}

// companion/src/session/statusline/snapshot.ts
var HOUR_MS = 36e5;
var CACHE_LIFE_MS = { "5m": 3e5, "1h": HOUR_MS };
var jsonAt = (disk, path) => parseJson(disk.text(path) ?? "");
function snapshotOf(input, paths, disk, now) {
  const given = asRecord(input.model);
  const model2 = {
    id: asText(given?.id ?? input.model),
    name: asText(given?.display_name),
    effort: asText(asRecord(input.effort)?.level)
  };
  const { tokens, cacheCold } = contextNow(input, disk, now);
  const name2 = model2.id ?? model2.name;
  if (paths.numbers) {
    const text2 = numbersToSave(jsonAt(disk, paths.numbers), { model: name2, tokens }, now);
    if (text2) disk.write(paths.numbers, text2);
  }
  const limits = newestLimits(input, name2 ?? "", paths, disk, now);
  const windows = asRecord(input.rate_limits);
  const undated = { fiveHour: undatedUse(windows?.five_hour), week: undatedUse(windows?.seven_day) };
  const project2 = quietly(() => paths.project && projectOf(paths.project, disk, now));
  const pr2 = asNumber(asRecord(input.pr)?.number) ?? project2?.pr;
  return { now, model: model2, tokens, cacheCold, limits, undated, ...project2, pr: pr2 };
}
function undatedUse(window) {
  const { used_percentage, resets_at } = asRecord(window) ?? {};
  const used = asNumber(used_percentage) ?? -1;
  return used >= 0 && asNumber(resets_at) === void 0 ? used : void 0;
}
function contextNow(input, disk, now) {
  const usage = asRecord(input.context_window)?.current_usage;
  const cache2 = asRecord(input.prompt_cache);
  const needsTranscript = usage === void 0 || usage !== null && !cache2;
  const last = needsTranscript ? disk.readTranscript?.(asText(input.transcript_path) ?? "") : void 0;
  const tokens = (usage === void 0 ? last?.tokens : contextOf(tokensOf(usage))) || void 0;
  const cold = cache2 ? cache2.warm === false && cache2.caching_observed !== false : now - (last?.at ?? now) > HOUR_MS;
  return { tokens, cacheCold: cold && tokens !== void 0 };
}
function newestLimits(input, model2, paths, disk, now) {
  const own = limitsFromStatusline(input.rate_limits, lastResponseAt(asRecord(input.prompt_cache), now));
  if (Object.keys(own).length === 0) return own;
  const { limits, toSave } = mergeLimits(jsonAt(disk, paths.limits), own, now);
  if (!toSave) return limits;
  disk.write(paths.limits, toSave);
  const log = withUsageRow(disk.text(paths.usageLog), limits, model2, now);
  if (log) disk.write(paths.usageLog, log);
  return limits;
}
function lastResponseAt(cache2, now) {
  const life = CACHE_LIFE_MS[asText(cache2?.ttl) ?? ""];
  const expiry = (asNumber(cache2?.expires_at) ?? 0) * 1e3;
  if (!life || !expiry || cache2?.warm !== expiry > now) return void 0;
  return Math.min(now, expiry - life);
}
function projectOf(paths, disk, now) {
  const branch2 = paths.reftable ? paths.reftable.branch : branchNamedIn(disk.text(paths.head));
  const where2 = quietly(
    () => summaryFrom(jsonAt(disk, paths.summary), branch2, stampFrom(paths.planSources.map(disk.stat)))
  );
  const pull = quietly(() => pullCacheFrom(jsonAt(disk, paths.pulls))?.pulls.find(({ head }) => head === branch2));
  const open = pull?.state === "open" ? pull.number : void 0;
  const ofPhase = branch2 !== void 0 && where2?.phase?.branch === branch2 ? where2.phase.pr : void 0;
  return { branch: branch2 ?? "detached", pr: open ?? ofPhase, where: where2, run: runOf(paths, disk, now) };
}
function runOf({ run: run2 }, disk, now) {
  const touched = disk.stat(run2)?.mtimeMs;
  return touched === void 0 ? void 0 : statusFrom(jsonAt(disk, run2), touched, now, disk.isAlive);
}
function changeMark(paths, disk, now) {
  const run2 = runOf(paths, disk, now);
  const files = [
    paths.reftable?.tables ?? paths.head,
    paths.pulls,
    ...paths.planSources,
    ...run2?.log ? [run2.log] : []
  ];
  return JSON.stringify([run2, stampFrom(files.map(disk.stat))]);
}

// companion/src/hooks/mod.ts
var REFRESH_MS = 2e3;
var ASK_GITHUB_MS = 6e4;
var PANE = "yah-run";
var FROM_A_PERSON = ["composer", "bridge"];
var COLOURS = { good: "success", waiting: "warning", bad: "error", plain: void 0 };
var copies = new FileCopies();
var isInteractive = false;
var lastRefresh = Promise.resolve();
var config;
var located;
var effort;
var segments = [];
var commandWithLine;
var pane = { lines: [], mark: "", isReading: false, askedGitHubAt: 0 };
var turnsStarted = 0;
var hasSpoken = false;
var wraps = { continuedFrom: [] };
function register(on) {
  on("session.start", async ($, event, next) => {
    isInteractive = event.isInteractive;
    if (isInteractive) {
      $.clock.after(0, () => refresh($));
      $.clock.every(REFRESH_MS, () => refresh($));
      await $.command.register({ name: PANE, description: "Show or hide a live pane of yah's run", immediate: true });
    }
    return next(event);
  });
  on("session.measure", async ($, event, next) => {
    if (isInteractive) await refresh($);
    return next(event);
  });
  on("classic.Stop", async ($, event, next) => {
    if (isInteractive) effort = { model: await $.session.model(), level: event.effort?.level };
    return next(event);
  });
  on("ui.render", { component: "StatusLine" }, async ($, event, next) => {
    const { text: theirs, columns = Infinity } = event.props;
    const line = fitLine(segments, { width: columns - MARGIN_COLUMNS, colour: !await $.env.get("NO_COLOR") });
    if (!line || await isDrawnByCommand($, theirs ?? "", line)) return next(event);
    return next({ ...event, props: { ...event.props, text: theirs ? `${theirs}
${line}` : line } });
  });
  on("command.run", { command: "yah-run" }, async ($) => {
    if (await isPaneOpen($)) await $.ui.close({ id: PANE });
    else {
      Object.assign(pane, { lines: [{ text: "Reading the plan.", tone: "plain" }], mark: "" });
      await $.ui.open({ id: PANE, title: "yah" });
      $.clock.after(0, () => refresh($));
    }
    return {};
  });
  on("ui.render", { component: "Pane", requestId: "yah-run" }, ($, event) => {
    const { Box, Text } = $.ui.resolve(event);
    const rows = pane.lines.map(({ text: text2, tone, isHeading = false, isIndented }) => {
      const style = { color: tone && COLOURS[tone], dimColor: tone === "plain", bold: isHeading };
      return h(Box, { paddingLeft: isIndented ? 2 : 0 }, h(Text, style, text2 || " "));
    });
    return h(Box, { flexDirection: "column" }, ...rows);
  });
  on("tool.call", async (_, event, next) => {
    const result = await next(event);
    if (config?.clear_and_continue && !event.agentId)
      wraps.inThisTurn = wrapAfterCall(wraps.inThisTurn, asText(event.command) ?? "", result);
    return result;
  });
  on("prompt.submit", (_, event, next) => {
    if (FROM_A_PERSON.includes(event.origin.kind)) {
      hasSpoken = true;
      wraps.continuedFrom = [];
    }
    return next(event);
  });
  on("turn.start", (_, event, next) => {
    if (event.agentId) return next(event);
    turnsStarted++;
    hasSpoken = false;
    return next(event);
  });
  on("turn.complete", ($, event, next) => {
    if (event.agentId) return next(event);
    const [wrap, turn] = [wraps.inThisTurn, turnsStarted];
    wraps.inThisTurn = void 0;
    const isOver = event.reason === "answer" && !asksAQuestion(event.answer ?? "");
    if (wrap && isOver) $.clock.after(0, () => clearAndContinue($, wrap, turn));
    return next(event);
  });
}
function refresh($) {
  lastRefresh = lastRefresh.then(() => refreshNow($)).catch(() => {
  });
  return lastRefresh;
}
async function refreshNow($) {
  const paths = await locate($);
  if (!paths) return showSegments($, []);
  const [usage, model2, isOpen] = await Promise.all([$.session.usage(), $.session.model(), isPaneOpen($)]);
  const input = asStatuslineInput(usage, model2, effort?.model === model2 ? effort.level : void 0);
  const files = {
    read: (path) => $.fs.read(path),
    stat: (path) => $.fs.stat(path),
    write: (path, text2) => $.fs.write(path, text2),
    rename: (from, to) => $.fs.rename(from, to)
  };
  const now = Date.now();
  const read = await copies.run(files, (disk) => ({
    config: parseConfig(parseJson(withoutMark(disk.text(paths.config) ?? "")) ?? {}).config,
    snapshot: snapshotOf(input, paths, disk, now),
    mark: isOpen && (paths.project ? changeMark(paths.project, disk, now) : "no repository")
  }));
  config = read.config;
  showSegments($, config.statusline ? segmentsOf(read.snapshot, config) : []);
  if (read.mark) void followRun($, read.mark);
}
function showSegments($, shown) {
  if (JSON.stringify(shown) === JSON.stringify(segments)) return;
  segments = shown;
  $.ui.invalidate("ui.render");
}
async function locate($) {
  const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
  const key = JSON.stringify({ session_id, cwd });
  const tables = located?.paths?.project?.reftable?.tables;
  const refsChangedAt = tables ? (await $.fs.stat(tables).catch(() => void 0))?.mtimeMs : void 0;
  if (located?.key === key && located.refsChangedAt === refsChangedAt) return located.paths;
  located = { key, refsChangedAt };
  const { stdout } = await $.process.run(["node", `${$.plugin.root}/dist/status-paths.cjs`], { stdin: key });
  located.paths = parseJson(stdout);
  return located.paths;
}
async function isDrawnByCommand($, output, line) {
  const command = asText(asRecord(await $.settings.read({ key: "statusLine" }))?.command);
  if (!command) return false;
  const rest = line.match(/ \| .+/)?.[0];
  if (rest && output.includes(rest)) commandWithLine = command;
  return command === commandWithLine || callsStatuslineOf($.plugin.root, command);
}
async function isPaneOpen($) {
  return (await $.ui.panes()).some(({ id }) => id === PANE);
}
async function askYah($, args) {
  const { stdout, stderr } = await $.process.run(["node", `${$.plugin.root}/dist/yah.cjs`, ...args, "--json"], {}).catch((error) => ({ stdout: "", stderr: String(error) }));
  return { answer: parseJson(stdout), problem: stderr.trim() };
}
async function followRun($, mark) {
  if (Date.now() - pane.askedGitHubAt > ASK_GITHUB_MS) {
    pane.askedGitHubAt = Date.now();
    void askYah($, ["where"]);
  }
  if (pane.isReading || mark === pane.mark) return;
  Object.assign(pane, { isReading: true, mark });
  const { answer, problem } = await askYah($, ["board", "--offline", "--pane"]);
  pane.isReading = false;
  pane.lines = Array.isArray(answer) ? answer : [{ text: plainLine(problem) || "The board could not be read.", tone: "bad" }];
  $.ui.invalidate("ui.render");
}
async function clearAndContinue($, wrap, turn) {
  if (!mayGoOn(wrap, wraps.continuedFrom)) return;
  const { answer } = await askYah($, ["auto", "here", "--no-gh"]);
  const task = taskAfterClear(asRecord(answer)?.step);
  const isWanted = (await $.prompt.read()).text !== "" || hasSpoken || turnsStarted !== turn;
  if (isWanted || task === void 0) return;
  wraps.continuedFrom.push(wrap);
  await $.command.run({ command: "clear" });
  await $.command.run({ command: "yah:start", args: task });
}
export {
  register
};
