// The corpus's labelled texts and the model-written documents, each as one window with its labels.

import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { sampleEvenly } from '../experiments/corpus.ts'
import { type LabelRecord, parseJsonLines, readJsonLines } from '../experiments/model-labels.ts'
import { readWrittenDocuments } from '../experiments/written-documents.ts'

export type LabelledText = LabelRecord & { text: string }

type Squad = { data: { paragraphs: { context: string; qas: { question: string; answers: { text: string }[] }[] }[] }[] }
type ContractNli = {
  labels: Record<string, { hypothesis: string }>
  documents: {
    text: string
    spans: [number, number][]
    annotation_sets: { annotations: Record<string, { choice: string; spans: number[] }> }[]
  }[]
}

const SAMPLE_SIZES = { boolq: 1200, sharc: 300, contractnli: 900, natural: 700, piaf: 700, xquad: 300, convfinqa: 900 }
const MISMATCHED_SHARE = 0.15
const CONTRACT_CONTEXT_CHARACTERS = 1500
const MAX_HISTORY_QUESTIONS = 2

export async function loadTextSets(corpus: string): Promise<Record<string, LabelledText[]>> {
  const directory = join(corpus, 'train/texts')
  const readJson = async <Value>(name: string): Promise<Value> =>
    JSON.parse(await readFile(join(directory, name), 'utf8'))
  const written = await readWrittenDocuments()
  const natural = parseJsonLines<{ question: string; answers: string[]; ctxs: { title: string; text: string }[] }>(
    gunzipSync(await readFile(join(directory, 'natural-questions.jsonl.gz'))).toString(),
  ).map(({ question, answers, ctxs: [passage] }) => ({
    question,
    answers,
    text: `${passage!.title}\n${passage!.text}`,
  }))
  const boolq = (
    await readJson<{ question: string; title: string; passage: string; answer: boolean }[]>('boolq-1.json')
  ).map(({ question, title, passage, answer }) => ({
    question,
    text: `${title}\n${passage}`,
    ...createYesNoLabels(answer),
  }))
  const rules = await readJson<Record<string, string>>('sharc-snippets.json')
  const sharc = (
    await readJsonLines<{
      question: string
      scenario: string
      answer: string
      history: unknown[]
      gold_snippet_id: string
    }>(join(directory, 'sharc-1.jsonl'))
  )
    .concat(await readJsonLines(join(directory, 'sharc-2.jsonl')))
    .filter(
      ({ answer, history, scenario }) => /^(Yes|No)$/.test(answer) && history.length === 0 && scenario.length < 200,
    )
    .map(({ question, scenario, answer, gold_snippet_id: id }) => ({
      question: `${scenario} ${question}`.trim(),
      text: rules[id]!,
      ...createYesNoLabels(answer === 'Yes'),
    }))
  const loadSquad = async (name: string, count: number): Promise<LabelledText[]> => {
    const paragraphs = (await readJson<Squad>(name)).data.flatMap((article) => article.paragraphs)
    const all = paragraphs.flatMap(({ context, qas }) =>
      qas.map(({ question, answers }) => ({ question, text: context, answers: answers.map(({ text }) => text) })),
    )
    // XQuAD's later articles are those of the heads' split of `passages`.
    return addMismatches(sampleEvenly(name.startsWith('xquad') ? all.slice(0, all.length / 2) : all, count))
  }
  const contracts = await Promise.all(['contractnli-1.json', 'contractnli-2.json'].map(readJson<ContractNli>))
  return {
    written: written.flatMap(({ text, labels }) => labels.map((record) => ({ ...record, text }))),
    natural: addMismatches(sampleEvenly(natural, SAMPLE_SIZES.natural)),
    boolq: addMismatches(sampleEvenly(boolq, SAMPLE_SIZES.boolq)),
    sharc: sampleEvenly(sharc, SAMPLE_SIZES.sharc),
    piaf: await loadSquad('piaf.json', SAMPLE_SIZES.piaf),
    xquad: [
      ...(await loadSquad('xquad-de.json', SAMPLE_SIZES.xquad)),
      ...(await loadSquad('xquad-es.json', SAMPLE_SIZES.xquad)),
    ],
    contractnli: sampleEvenly(contracts.flatMap(convertContractNli), SAMPLE_SIZES.contractnli),
    convfinqa: sampleEvenly(
      (await readJson<Conversation[]>('convfinqa.json')).flatMap(convertConversation),
      SAMPLE_SIZES.convfinqa,
    ),
  }
}

function createYesNoLabels(isYes: boolean): Pick<LabelRecord, 'kind' | 'answers'> {
  return { kind: 'yes-no', answers: [isYes ? 'Yes' : 'No'] }
}

/** Adds questions with another question's text, so that the style of a set does not imply an answer. */
function addMismatches(texts: readonly LabelledText[]): LabelledText[] {
  const random = createSeededRandom(0, texts.length)
  const mismatches = sampleEvenly(texts, MISMATCHED_SHARE * texts.length).flatMap(({ question, text }) => {
    const other = random.pick(texts).text
    return other === text ? [] : { question, text: other, answerable: false }
  })
  return [...texts, ...mismatches]
}

function convertContractNli({ labels, documents }: ContractNli): LabelledText[] {
  return documents.flatMap(({ text, spans, annotation_sets: [annotationSet] }, index) =>
    Object.entries(annotationSet!.annotations).flatMap(([name, { choice, spans: evidenceIndexes }]): LabelledText[] => {
      const random = createSeededRandom(0, index, name)
      // Entailments outnumber contradictions four to one.
      if (choice !== 'Contradiction' && random.bernoulli(0.7)) return []
      const [from, to] = spans[evidenceIndexes[0] ?? random.integer(0, spans.length - 1)]!
      const start = Math.max(0, from - random.integer(0, Math.max(0, CONTRACT_CONTEXT_CHARACTERS - to + from)))
      const question = `${random.pick(['Is it true that', 'Does it say that', 'Is it the case that'])} ${labels[name]!.hypothesis.replace(/\.$/, '?')}`
      const context = text.slice(start, start + CONTRACT_CONTEXT_CHARACTERS)
      if (choice === 'NotMentioned') return [{ question, text: context, answerable: false }]
      const end = spans[evidenceIndexes.at(-1)!]![1]
      if (end > start + CONTRACT_CONTEXT_CHARACTERS) return []
      return [
        { question, text: context, evidence: text.slice(from, to), ...createYesNoLabels(choice === 'Entailment') },
      ]
    }),
  )
}

type Conversation = { questions: string[]; programs: string[]; table: string; golden_text: string }

/** A follow-up is the question, then `(after: …)` with the earlier questions, latest first. */
function convertConversation({ questions, programs, table, golden_text: notes }: Conversation): LabelledText[] {
  return questions.map((question, index) => {
    const steps = programs[index]!.split('; ').map((step) => step.split(' = ')[1]!)
    const expression = steps.reduceRight((outer, inner, step) =>
      outer.replaceAll(new RegExp(`x${step}\\b`, 'g'), `(${inner})`),
    )
    const history = questions.slice(0, index).toReversed().slice(0, MAX_HISTORY_QUESTIONS)
    return {
      question: index === 0 ? question : `${question} (after: ${history.join(' ')})`,
      text: `${notes}\n${table.replaceAll(/ \( [\d.]+ ?%? \)/g, '')}`,
      ...(/^-?[\d.]+$/.test(expression) ? { answers: [expression] } : { kind: 'computed', expression }),
    }
  })
}
