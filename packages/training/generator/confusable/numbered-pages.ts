import { writeHeading } from '../blocks/headings.ts'
import { splitList } from '../catalogue/words.ts'
import { type Draft, drawUniqueValue } from '../draft.ts'
import type { GeneratedQuestion } from '../questions.ts'
import { addPage, writeRuns } from '../sheet.ts'
import { fillTemplate } from '../wording.ts'

const FIELDS = splitList(`Subtotal: amount; Balance: amount; Amount carried forward: amount; Handling charge: fee;
  Preparer: person; Batch: id; Check date: date; Weight: weight`).map((entry) => entry.split(': '))
// In each template, "$" is the label and "#" the page number.
const QUESTIONS = splitList(
  `What is the $ on page #?; On page #, what is the $?; page # $; What does page # give for $?`,
)

/** Two pages of an excerpt with the same labels. The questions name a page by its printed number. */
export function writeNumberedPages(draft: Draft): GeneratedQuestion[] {
  const { random, sheet } = draft
  const [absent, ...fields] = random.sample(FIELDS, 4)
  const firstNumber = random.integer(3, 40)
  const footer = random.pick(['Page $', '- $ -', '$'])
  const phrase = (label: string, page: number): string =>
    fillTemplate(random.pick(QUESTIONS), label.toLowerCase()).replace('#', String(firstNumber + page - 1))
  const questions = [1, 2].flatMap((page) => {
    if (page > 1) addPage(sheet)
    const text = fillTemplate(footer, String(firstNumber + page - 1))
    sheet.pages
      .at(-1)!
      .texts.push({ text, x: sheet.paper[0] / 2, y: sheet.paper[1] - 30, size: 9, font: sheet.fonts[0] })
    writeHeading(draft, drawUniqueValue(draft, 'department').text)
    return fields.map(([label, kind]) => {
      const { text, answers } = drawUniqueValue(draft, kind!)
      writeRuns(sheet, [{ text: `${label}: ${text}` }])
      return { question: phrase(label!, page), answerable: true, answers, pages: [page] }
    })
  })
  const unanswerable = {
    question: phrase(absent![0]!, random.integer(1, 2)),
    answerable: false,
    answers: [],
    pages: [],
  }
  return [...random.sample(questions, 4), unanswerable]
}
