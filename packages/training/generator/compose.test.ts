import { range } from 'es-toolkit'
import { describe, expect, it } from 'vitest'
import { createSeededRandom } from '../datasets/random.ts'
import { writePairs } from './blocks/pairs.ts'
import { parseField } from './catalogue/field.ts'
import { composeDocument } from './compose.ts'
import { addFact, addQuestions, createDraft } from './draft.ts'
import { chooseQuestions } from './questions.ts'
import { getPageText, measureText } from './sheet.ts'
import { createPlainValue } from './values.ts'

const documents = range(340).map((index) => composeDocument(7, index))
const questions = documents.flatMap((document) => document.questions)

describe('composeDocument', () => {
  it('depends on the seed and the index alone', () => {
    expect(composeDocument(7, 3)).toEqual(documents[3])
    expect(composeDocument(8, 3)).not.toEqual(documents[3])
  })

  it('generates every kind, in one to three pages, with six to eight questions', () => {
    expect(new Set(documents.map(({ kind }) => kind)).size).toBe(11)
    expect(new Set(documents.map(({ sheet }) => sheet.pages.length))).toEqual(new Set([1, 2, 3]))
    expect(new Set(documents.map((document) => document.questions.length))).toEqual(new Set([6, 7, 8]))
  })

  it('leaves about a quarter unanswerable, in varied wordings with no template left unfilled', () => {
    expect(questions.filter(({ answerable }) => !answerable).length / questions.length).toBeCloseTo(0.25, 1)
    expect(new Set(questions.map(({ question }) => question.toLowerCase())).size).toBeGreaterThan(questions.length / 2)
    expect(questions.filter(({ question }) => /[$%<{~^]|undefined/.test(question))).toEqual([])
    expect(documents.flatMap(({ sheet }) => sheet.pages.map(getPageText)).join()).not.toMatch(/[<{~^]|undefined|NaN/)
  })

  it('prints an accepted answer on every page that a label names', () => {
    for (const { sheet, questions } of documents) {
      for (const { answerable, answers, pages, items } of questions) {
        expect([answers.length > 0, pages.length > 0]).toEqual([answerable, answerable])
        for (const page of pages) {
          const text = getPageText(sheet.pages[page - 1]).toLowerCase()
          expect(
            (items ?? answers).some((answer) => text.includes(answer.toLowerCase())),
            answers[0],
          ).toBe(true)
        }
      }
    }
  })

  it('keeps text within the page, legible and without overlaps', () => {
    const violations = documents.flatMap(({ sheet: { pages, paper } }) =>
      pages.flatMap(({ texts }) => {
        const boxes = texts.map((text) => ({
          ...text,
          right: text.x + measureText(text),
          top: text.y - text.size * 0.75,
        }))
        const overlap = (a, b) => a !== b && a.x < b.right && b.x < a.right && a.top < b.y && b.top < a.y
        const isOutOfBounds = (box) => box.x < 0 || box.right > paper[0] || box.y > paper[1] || box.size < 5
        return boxes.filter((box) => isOutOfBounds(box) || boxes.some((other) => overlap(box, other)))
      }),
    )
    expect(violations).toEqual([])
  })
})

describe('chooseQuestions', () => {
  it('asks about a blank or a missing field, unless something printed may answer it', () => {
    const draft = createDraft('invoice', createSeededRandom(1))
    const [terms, colour, ...missing] = [
      'id (due) = Terms',
      'id = Colour',
      'id (due) = Deadline',
      'id = Receipt',
      'id = Carrier',
    ].map(parseField)
    writePairs(draft, [
      addQuestions(draft, addFact(draft, terms, createPlainValue('Due on receipt'))),
      addQuestions(draft, addFact(draft, colour, undefined)),
    ])
    for (const absent of missing) addQuestions(draft, addFact(draft, absent, undefined))
    const asked = chooseQuestions(draft).map(({ question, answers }) => [
      question.toLowerCase().match(/terms|colour|deadline|receipt|carrier/)[0],
      answers,
    ])
    expect(Object.fromEntries(asked)).toEqual({ terms: ['Due on receipt'], colour: [], carrier: [] })
  })
})
