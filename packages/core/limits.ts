export const LIMITS = {
  fileBytes: 1_000_000_000,
  pages: 10_000,
  /** Of one image, as stored in the file. */
  pixels: 300_000_000,
  questionCharacters: 1_000,
  historyTurns: 20,
  historyAnswerCharacters: 5_000,
} as const
