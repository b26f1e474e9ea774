import type { Answer } from '../../core/answer.ts'
import { wordAnswer } from '../../core/answer-wording.ts'
import { askCollection } from '../../core/collections/ask-collection.ts'
import { createFixedCollection } from '../../core/collections/collection.ts'
import type { Engine } from '../../core/engine.ts'
import type { Manifest } from '../../core/storage/manifest.ts'
import { NOTICES } from '../notices.ts'
import { type Finding, isClientError, type Report } from '../report.ts'
import { type ChannelFiles, readChannelFile } from './channel-files.ts'
import type { SlackClient } from './client.ts'

export const CHANNEL_REPORT_NAME = 'All files in this conversation'

const MAX_NEW_FILES = 20
// Slack limits a message's size, so the findings of all questions share this.
const MAX_FINDINGS = 5

export async function createChannelReport(
  { manifests, unread }: ChannelFiles,
  questions: readonly string[],
  engine: Engine,
  slack: SlackClient,
): Promise<Report> {
  const name = CHANNEL_REPORT_NAME
  try {
    const members = manifests.map((manifest) => ({ manifest }))
    for (const file of unread.slice(0, MAX_NEW_FILES)) {
      const manifest = await readChannelFile(file, engine, slack)
      if (manifest) members.push({ manifest })
    }
    const collection = createFixedCollection(members, engine)
    const findings: Finding[] = []
    const notes = unread.length > MAX_NEW_FILES ? [NOTICES.unreadFiles(unread.length - MAX_NEW_FILES)] : []
    const maxMatches = Math.floor(MAX_FINDINGS / questions.length)
    const getManifest = (id: string): Manifest | undefined =>
      members.find(({ manifest }) => manifest.id === id)?.manifest
    for (const question of questions) {
      try {
        const answer = await askCollection({ question, collection, engine })
        const { matches = [answer] } = answer
        findings.push(
          ...matches.slice(0, maxMatches).map((match) => createFinding(question, match, getManifest(match.document))),
        )
        if (matches.length > maxMatches)
          notes.push(NOTICES.moreMatches(matches.slice(maxMatches).map(({ file }) => file ?? 'Untitled')))
        notes.push(...answer.warnings.filter((warning) => !matches[0]!.warnings.includes(warning)))
      } catch (error) {
        if (!isClientError(error)) throw error
        findings.push({ question, headline: error.message, notes: [] })
      }
    }
    return { name, findings, notes }
  } catch (error) {
    return { name, findings: [], notes: [NOTICES.internalError], error: error as Error }
  }
}

function createFinding(question: string, answer: Answer, manifest: Manifest | undefined): Finding {
  const wording = wordAnswer(answer)
  const source = manifest && { name: manifest.name ?? 'Untitled', document: { manifest } }
  const place = [source?.name, wording.place].filter(Boolean).join(', ')
  return { ...wording, question, place, citation: answer.citations[0], source }
}
