import { GetDocumentAnalysisCommand, TextractClient } from '@aws-sdk/client-textract'
import { expect, onTestFinished } from 'vitest'
import { createSlackWorkspace } from '../../packages/bots/testing/slack-workspace.ts'
import { ask } from '../../packages/core/ask/ask.ts'
import { createEngine } from '../../packages/core/engine.ts'
import { reopenDocument } from '../../packages/core/indexing/index-document.ts'
import { listDocuments } from '../../packages/core/storage/documents.ts'
import { readManifest } from '../../packages/core/storage/manifest.ts'
import { listStoreKeys } from '../../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../../packages/core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../../packages/local/directory-store.ts'
import type { LocalEngine } from '../../packages/local/engine.ts'
import { startServer } from '../../packages/local/server/server.ts'
import { getMailReply, SLACK_DIRECT } from './sample-store.ts'
import { createJsonRequest, PASSWORD, QUESTION, readResponse, withKey } from './service.ts'
import { restoreSnapshot, type Snapshot } from './store-snapshots.ts'

const POLL_OPTIONS = { timeout: 120_000 }

/** Reads every kind of object that `writeSampleStore` writes, from a copy, through the interface that owns it. */
export async function expectSampleStore(snapshot: Snapshot, local: Omit<LocalEngine, 'close'>) {
  const copy = await createTemporaryDirectory()
  const { metadata } = snapshot
  const engine = createEngine({ ...local.engine, store: await restoreSnapshot(snapshot, createDirectoryStore(copy)) })

  const ids = await Array.fromAsync(listDocuments(engine), ({ id }) => id)
  expect(await Promise.all(ids.map((id) => readManifest(id, engine)))).toMatchObject([{ name: 'local.pdf' }])
  const document = (await reopenDocument(ids[0]!, engine))!
  expect(document.manifest.name).toBe('local.pdf')
  expect(await ask({ documents: [document], question: QUESTION, engine })).toMatchObject({
    answer: 'INV-1001',
    citations: [{ page: 1 }],
  })

  const { slack, sendMessage } = await createSlackWorkspace(engine)
  for (const thread of [{ thread_ts: metadata.slackThread }, {}]) {
    const { replies } = await sendMessage({ ...SLACK_DIRECT, ...thread, text: QUESTION })
    expect(replies).toEqual([expect.stringMatching(/^shared\.pdf\nINV-4004/)])
  }
  expect((await sendMessage({ ...SLACK_DIRECT, ts: metadata.slackThread })).replies, 'it has been answered').toEqual([])
  expect(slack.calls).not.toContain('download')

  expect(await getMailReply({ inReplyTo: metadata.mailId, text: QUESTION }, engine)).toMatch(/mailed\.pdf.*INV-5005/s)

  const server = await startServer({ engine, settings: { ...local.settings, store: copy, deadlineSeconds: 150 } })
  onTestFinished(server.close)
  const call = (path: string, init?: RequestInit, key = metadata.key) =>
    readResponse(fetch(`${server.url}/v1/documents${path}`, withKey(key, init)))
  expect((await call('', {}, metadata.revokedKey)).status).toBe(401)
  await expect.poll(() => listStoreKeys(engine.store, '_queue/'), POLL_OPTIONS).toEqual([])

  const answers: Record<string, string> = {}
  for (const { id, name, status, locked } of (await call('')).body.documents) {
    if (name === 'waiting.pdf') expect(status, 'the queued job has run').toBe('ready')
    if (locked)
      expect((await call(`/${id}/ask`, createJsonRequest({ question: QUESTION }))).body.code).toBe('password_required')
    answers[name] = (
      await call(`/${id}/ask`, createJsonRequest({ question: QUESTION, password: PASSWORD }))
    ).body.answer
  }
  expect(answers).toEqual({ 'locked.pdf': 'INV-2041', 'dropped.pdf': 'INV-2002', 'waiting.pdf': 'INV-3003' })

  const credentials = { accessKeyId: metadata.key, secretAccessKey: metadata.key }
  const textract = new TextractClient({ endpoint: `${server.url}/textract`, credentials })
  const { JobStatus, Blocks } = await textract.send(new GetDocumentAnalysisCommand({ JobId: metadata.analysis }))
  expect(JobStatus).toBe('SUCCEEDED')
  expect(Blocks).toContainEqual(expect.objectContaining({ BlockType: 'QUERY_RESULT', Text: 'INV-2002' }))
}
