import { LIMITS } from './limits.ts'

/** An earlier question of a conversation, as it was asked. `answer` is null or absent after a refusal. */
export type Turn = { question: string; answer?: string | null }

/** The latest `turns` that a question may carry, with their texts truncated to the limits. */
export function trimHistory<Item extends Turn>(turns: readonly Item[]): Item[] {
  return turns.slice(-LIMITS.historyTurns).map((turn) => ({
    ...turn,
    question: turn.question.slice(0, LIMITS.questionCharacters),
    answer: turn.answer?.slice(0, LIMITS.historyAnswerCharacters),
  }))
}
