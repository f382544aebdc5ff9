// How a run ends. The steps that it shares with the commands refuse with the same codes.
export const EXIT = {
  done: 0,
  broke: 1,
  needsYou: 2,
  stalled: 3,
  capped: 4,
  refused: 5,
  pullEnded: 6,
  week: 7,
  merged: 8,
  appetite: 9,
  interrupted: 130,
} as const;
