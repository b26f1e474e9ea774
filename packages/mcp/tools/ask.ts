import { z } from 'zod'
import { type Answer, answerSchema, modeSchema } from '../../core/answer.ts'
import { LIMITS } from '../../core/limits.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { querySchema } from '../../service/answers.ts'
import { truncateItems } from '../result-size.ts'
import { checkScope, defineTool, PARAMETERS } from '../tool.ts'

export const askTool = defineTool({
  name: 'ask',
  title: 'Ask a question',
  description:
    'Answers one question with a citation and a confidence, from `document` or from whichever document has the answer. ' +
    'Without `document`, name a party, a number or a date that identifies it; "Which documents…?" returns `matches`. ' +
    'If `answered` is false or `confidence` is low, `read` the returned `pages`.',
  inputSchema: z.strictObject({
    ...querySchema.shape,
    question: z.string().describe(`Up to ${LIMITS.questionCharacters} characters.`),
    ...PARAMETERS,
    document: PARAMETERS.document.optional(),
    mode: modeSchema.optional().describe("Which models run. `fast` is the quickest. The server's setting by default."),
  }),
  outputSchema: answerSchema,
  async run(input, provider) {
    checkScope(input)
    const { document: reference, collection: name, password, ...options } = input
    const question = checkQuestion(input.question)
    if (reference === undefined) {
      const collection = await provider.openCollection(name)
      return { output: truncateMatches(await collection.ask(question, { ...options, signal: provider.signal })) }
    }
    const document = await provider.openDocument(reference, password)
    return { output: { ...(await provider.answerQuestion(document, { ...options, question })), file: document.file } }
  },
})

function truncateMatches({ matches, ...answer }: Answer): Answer {
  if (!matches) return answer
  const { items, warnings } = truncateItems(matches, answer, 'matches')
  return { ...answer, matches: items, warnings: [...answer.warnings, ...warnings] }
}
