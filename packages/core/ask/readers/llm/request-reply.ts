import { sortBy } from 'es-toolkit'
import type { Answer } from '../../../answer.ts'
import { sha256Hex } from '../../../bytes.ts'
import { type LanguageModel, LanguageModelError, type LanguageModelRequest } from '../../../ports/language-model.ts'
import { createFingerprint, loadOrComputeFeature } from '../../../storage/features.ts'
import type { AskContext } from '../../context.ts'
import type { Excerpt } from '../generative/render-window.ts'
import { formatInput, INSTRUCTIONS } from './prompt.ts'
import { getReplyJsonSchema, parseReply, type Reply } from './reply.ts'

export type ReplyOptions = AskContext & { languageModel: LanguageModel; excerpts: readonly Excerpt[]; question: string }
export type ReplyResult = Pick<Answer, 'usage'> & ({ reply: Reply } | { warning: string })

// Hosted models scale down an image that is much larger.
const IMAGE_PIXELS = 1536

/** The model's well-formed reply, from the cache if possible. A failure is returned as a warning, and isn't cached. */
export async function requestReply(options: ReplyOptions): Promise<ReplyResult> {
  const { documents, engine, signal, languageModel, excerpts, question } = options
  const input = formatInput(sortBy(excerpts, [({ page }) => page.number]), question)
  const imagePages = excerpts.slice(0, engine.settings.llmImages).map(({ page }) => page.number)
  let usage: Answer['usage'] = { inputTokens: 0, outputTokens: 0, cached: true }

  async function generateReply(): Promise<Reply> {
    const reportProgress = (done: number): void =>
      engine.onProgress?.({ task: 'Asking the language model', done, total: 1, unit: 'steps' })
    usage = undefined
    reportProgress(0)
    const loadImages = (): ReturnType<typeof renderImages> => renderImages(imagePages, options)
    const output = await languageModel
      .generate({ instructions: INSTRUCTIONS, input, loadImages, schema: getReplyJsonSchema() }, { signal })
      .finally(() => reportProgress(1))
    usage = output.usage && { ...output.usage, cached: false }
    const reply = parseReply(output.text)
    if (reply) return reply
    throw new LanguageModelError(
      output.isTruncated
        ? "The language model's reply exceeded PINPAGE_LLM_OUTPUT_TOKENS."
        : "The language model's reply is malformed.",
    )
  }

  try {
    // A reply from joined documents isn't stored: deleting one of them would leave its text in the store.
    if (documents.entries.length > 1) return { reply: await generateReply(), usage }
    const name = {
      file: documents.entries[0]!.file,
      fingerprint: await createFingerprint('llm', languageModel.id, INSTRUCTIONS),
      name: await sha256Hex(JSON.stringify([input, imagePages])),
    }
    return { reply: await loadOrComputeFeature(name, engine, generateReply), usage }
  } catch (error) {
    if (!(error instanceof LanguageModelError)) throw error
    return { warning: error.message, usage }
  }
}

/** A page that can't be rendered is sent as text only. */
async function renderImages(
  pageNumbers: readonly number[],
  { documents }: AskContext,
): ReturnType<LanguageModelRequest['loadImages']> {
  const results = await Promise.allSettled(
    pageNumbers.map(async (page) => ({
      label: `The image of page ${page}:`,
      jpeg: await documents.renderPage(page, { longestEdge: IMAGE_PIXELS, format: 'jpeg', upright: true }),
    })),
  )
  return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
}
