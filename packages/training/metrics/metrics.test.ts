import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { computeCalibration } from './calibration.ts'
import { renderCalibrationPlot } from './calibration-plot.ts'
import { computeAnls, isCorrectAnswer } from './matching.ts'
import { roundHalfEven } from './rounding.ts'
import { computeScores } from './score.ts'

describe('isCorrectAnswer', () => {
  it.each([
    ['$1,200.50', '1200.5', true],
    ['007', '7.0', true],
    ['The Acme Company', 'ACME company.', true],
    ['Consolidated Widgets', 'Consolidated Widgels', true],
    ['2019-20', '2019 20', true],
    ['-0', '0', true],
    ['-$5', '5', false],
    ['100', '10', false],
    ['1,201', '1,200', false],
    ['5 million', '5', false],
    ['12345678901234567890', '12345678901234567891', false],
    ['', '', false],
    [null, 'a', false],
  ])('%s against %s is %s', (answer, label, expected) => {
    expect(isCorrectAnswer(answer, ['something else', label])).toBe(expected)
  })

  it('accepts any text as itself, and is symmetric', async () => {
    const text = fc.string({ minLength: 1, unit: fc.constantFrom(...'aB 01.,-$é😀') })
    const property = fc.property(text, text, (a, b) => {
      expect([isCorrectAnswer(a, [a]), computeAnls(a, [a])]).toEqual([true, 1])
      expect([isCorrectAnswer(a, [b]), computeAnls(a, [b])]).toEqual([isCorrectAnswer(b, [a]), computeAnls(b, [a])])
    })
    await fc.assert(property, { seed: 1 })
  })
})

it('measures similarity in characters, and returns 0 below 0.5', () => {
  expect([computeAnls('AB  cd', ['ab cx']), computeAnls('a😀', ['ab']), computeAnls('abc', ['axy'])]).toEqual([
    0.8, 0.5, 0,
  ])
})

it('rounds exact ties to even, and near ties by their true value', () => {
  expect([6.25, 18.75, 0.15, 0.45].map((value) => roundHalfEven(value, 1))).toEqual([6.2, 18.8, 0.1, 0.5])
  expect([roundHalfEven(2.5), roundHalfEven(-0.0625, 3)]).toEqual([2, -0.062])
})

const createAnswerable = (id, answers, overrides) => ({ id, answerable: true, answers, pages: [2], ...overrides })
const createUnanswerable = (id) => ({ id, answerable: false, answers: [], pages: [] })
const QUESTIONS = [
  createAnswerable(1, ['$40']),
  createAnswerable(2, ['north gate']),
  createAnswerable(3, ['a and b'], { items: ['a', 'b'] }),
  createAnswerable(4, []),
  createAnswerable(5, ['missed']),
  createUnanswerable(6),
  createUnanswerable(7),
  createUnanswerable(8),
]
const PREDICTIONS = [
  { id: 1, answered: true, answer: '40', pages: [2], confidence: 1, askMs: 10 },
  { id: 2, answered: true, answer: 'south gate', pages: [1, 2], confidence: 0.9, askMs: 15 },
  { id: 3, answered: true, answer: 'a and b', items: ['B', 'A'], pages: [2], confidence: 0.55 },
  { id: 4, answered: true, answer: 'unjudged', pages: [1, 3, 4, 5, 6, 2], confidence: 0.99 },
  { id: 6, answered: false, answer: null, pages: [1], confidence: 0.95 },
  { id: 7, answered: false, answer: null, pages: [1], confidence: 0.6 },
  { id: 8, error: { code: 'damaged_file' } },
]

describe('computeScores', () => {
  it('gives every metric, counting a missing or failed prediction as wrong', () => {
    expect(computeScores(QUESTIONS, PREDICTIONS)).toEqual({
      questions: 8,
      page1: 40,
      page5: 60,
      anls: 61.7,
      right: 50,
      precision: 50,
      lists: 100,
      refused: 66.7,
      refusalMcc: 0.467,
      askMsMedian: 12,
    })
  })

  it('gives null for a metric that applies to no question', () => {
    expect(computeScores([createUnanswerable(6)], PREDICTIONS)).toMatchObject({
      right: null,
      refused: 100,
      refusalMcc: null,
    })
  })

  it('scores 100 for the labels themselves in any order, and 0 for no predictions', async () => {
    const property = fc.property(fc.array(fc.option(fc.string({ minLength: 1 }))), (drawn) => {
      const answers = ['a', null, ...drawn]
      const questions = answers.map((answer, id) => (answer ? createAnswerable(id, [answer]) : createUnanswerable(id)))
      const perfect = answers.map((answer, id) => ({ id, answered: !!answer, answer, pages: [2] })).reverse()
      const createScores = (percentage) => ({
        page1: percentage,
        anls: percentage,
        right: percentage,
        precision: percentage,
        refused: percentage,
      })
      expect(computeScores(questions, perfect)).toMatchObject({ ...createScores(100), refusalMcc: 1 })
      expect(computeScores(questions, [])).toMatchObject({ ...createScores(0), refusalMcc: -1 })
    })
    await fc.assert(property, { seed: 1 })
  })
})

it('plots a dot for each bin that has answers, at its confidence and its accuracy', () => {
  const dots = renderCalibrationPlot(computeCalibration(QUESTIONS, PREDICTIONS)).match(/cx="\d+" cy="\d+"/g)
  expect(dots).toEqual(['cx="232" cy="20"', 'cx="360" cy="180"'])
})

it('summarises calibration over the answers that have labels', () => {
  const { bins, ...rates } = computeCalibration(QUESTIONS, PREDICTIONS)
  expect(rates).toEqual({ rightWhenConfident: 50, confidentWhenRight: 50 })
  expect(bins.filter(({ answers }) => answers)).toEqual([
    { from: 0.5, to: 0.6, answers: 1, confidence: 55, right: 100 },
    { from: 0.9, to: 1, answers: 2, confidence: 95, right: 50 },
  ])
})
