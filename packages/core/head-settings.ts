import { z } from 'zod'

/** The published checkpoint, at a pinned commit, and its Git blob id. */
export const PAPER_SCORER = {
  url: 'https://raw.githubusercontent.com/leitro/SelfAttnScoring-MPDocVQA/04756e4f3394c8b3b746050a2955ed27d93b51e0/scoring_pix2struct.model.ANLS0.6199',
  blob: 'e2317d5461441667f3ee8b2709a9d12bbc43ada6',
}

export const headSettings = z.object({
  heads: z
    .string()
    .optional()
    .describe('A directory that `pinpage train` or `pinpage import` wrote. Its files replace the shipped ones.'),
  scorerUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("A mirror of the paper's scorer checkpoint. For another checkpoint, end it with # and its Git blob id."),
})

export type HeadSettings = z.infer<typeof headSettings>
