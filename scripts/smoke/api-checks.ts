import { AnalyzeDocumentCommand, TextractClient } from '@aws-sdk/client-textract'
import { type Client, createClient } from '../../packages/api/client/index.ts'
import { sha256Hex } from '../../packages/core/bytes.ts'
import { assertEqual, type Check, SkippedCheck } from './check.ts'
import { ANSWER, createInvoice, QUESTION } from './invoice.ts'

/** The checks follow one document, in order. */
export async function createApiChecks(url: string, key: string | undefined): Promise<Record<string, Check>> {
  const client = createClient({ url, key })
  const invoice = await createInvoice()
  const id = await sha256Hex(invoice)
  let isUploaded = false
  function requireUpload(): void {
    if (!isUploaded) throw new SkippedCheck('The upload failed.')
  }

  return {
    async upload(signal) {
      const document = await client
        .upload(invoice, { name: 'smoke-test.pdf', signal })
        .catch(async (error: unknown) => {
          await deleteQuietly(id, client)
          throw error
        })
      isUploaded = true
      assertEqual('pageCount', document.pageCount, 1)
      return 'A PDF was indexed.'
    },
    async question(signal) {
      requireUpload()
      assertEqual('the answer', (await client.ask(id, QUESTION, { signal })).answer, ANSWER)
      return `"${QUESTION}" returned ${ANSWER}.`
    },
    async textract(signal) {
      requireUpload()
      const credentials = { accessKeyId: key ?? 'none', secretAccessKey: 'unused' }
      const textract = new TextractClient({ endpoint: `${url}/textract`, region: 'us-east-1', credentials })
      const command = new AnalyzeDocumentCommand({
        Document: { Bytes: invoice },
        FeatureTypes: ['QUERIES'],
        QueriesConfig: { Queries: [{ Text: QUESTION }] },
      })
      const { Blocks = [] } = await textract.send(command, { abortSignal: signal })
      assertEqual('QUERY_RESULT', Blocks.find(({ BlockType }) => BlockType === 'QUERY_RESULT')?.Text, ANSWER)
      return "The AWS SDK's signed AnalyzeDocument request returned the answer."
    },
    async deletion(signal) {
      requireUpload()
      await client.deleteDocument(id, { signal })
      const status = await client.getDocument(id, { signal }).then(
        (document) => document.status,
        (error: { code?: string; message: string }) => error.code ?? error.message,
      )
      assertEqual("the deleted document's status", status, 'not_found')
      return 'The document is deleted.'
    },
  }
}

const CLEANUP_TIMEOUT_MS = 10_000

/** Cleans up after a check, without hiding the check's own error. */
export async function deleteQuietly(id: string, client: Client): Promise<void> {
  await client.deleteDocument(id, { signal: AbortSignal.timeout(CLEANUP_TIMEOUT_MS) }).catch(() => undefined)
}
