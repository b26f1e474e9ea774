import { z } from 'zod'
import { LIMITS } from './limits.ts'

export const historySchema = z
  .array(
    z.object({
      question: z.string().max(LIMITS.questionCharacters),
      answer: z.string().max(LIMITS.historyAnswerCharacters).nullish(),
    }),
  )
  .max(LIMITS.historyTurns)
  .readonly()
  .describe('The earlier questions and answers, oldest first, against which a follow-up is resolved.')
