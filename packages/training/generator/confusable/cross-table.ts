import { range, uniq } from 'es-toolkit'
import { writeFooters, writeHeading } from '../blocks/headings.ts'
import { writeParagraph } from '../blocks/prose.ts'
import { splitList } from '../catalogue/words.ts'
import { type Draft, drawUniqueValue } from '../draft.ts'
import type { GeneratedQuestion } from '../questions.ts'
import { expandPattern, type Value } from '../values.ts'
import { type MergedRow, writeMergedTable } from './merged-table.ts'
import { TABLE_SUBJECTS, type TableSubject } from './subjects.ts'

/** The headings of each row or column, outermost first. `absent` has those of one that the table lacks. */
type Axis = { paths: string[][]; absent: string[] }

const QUESTION_COUNT = 5
const UNANSWERABLE_SHARE = 0.17
const NEGATIVE_SHARE = 0.35
const MARKED_SHARE = 0.25
// In each template, {m} is the measure, {r} the row, and {c} the column.
const YEAR_TEMPLATES = splitList(`What was the {m} for {r} in {c}?; In {c}, what was the {m} of {r}?; {r} {m} {c};
  What {m} did {r} have in {c}?; What is the {c} figure for {r}?; Give the {c} {m} for {r}; {r} in {c}?;
  What does the table show for {r} in {c}?`)
const NAME_TEMPLATES = splitList(`What is the {c} {m} for {r}?; What's the {m} for {r} under {c}?; {r} {c} {m};
  For {r}, what is the {c} {m}?; What is listed under {c} for {r}?; Tell me the {c} {m} of {r}`)
const NOTES = splitList(
  'Estimated.; Includes one-off items.; Not audited.; Revised since the last edition.; Part of the period only.',
)

/** A table of figures that may have merged row headings, two header rows, a page break, footnote marks and signs. */
export function writeCrossTable(draft: Draft): GeneratedQuestion[] {
  const { random } = draft
  const subject = random.pick(TABLE_SUBJECTS)
  const [rows, columns] = [drawRows(draft, subject), drawColumns(draft, subject)]
  const negativeFormat = random.pick(['(N)', '-N', '–N'])
  const values = rows.paths.map(() => columns.paths.map(() => drawFigure(draft, subject, negativeFormat)))
  const hasMarks = random.bernoulli(0.3)
  const drawMark = (): string | undefined =>
    hasMarks && random.bernoulli(MARKED_SHARE) ? String(random.integer(1, 2)) : undefined
  const groupStarts = range(2, rows.paths.length).filter((row) => rows.paths[row]![0] !== rows.paths[row - 1]![0])
  const pageBreak = random.bernoulli(0.4) ? random.pick(groupStarts.slice(0, 3)) : undefined
  const labelHeadings = [subject.groups[0]!, subject.rows[0]!].slice(-rows.absent.length)
  const headerRowCount = columns.absent.length

  writeHeading(draft, subject.caption)
  writeMergedTable(draft, {
    header: range(headerRowCount).map((level) => [
      ...labelHeadings.map((text) => (level === 0 ? { text, rowSpan: headerRowCount } : undefined)),
      ...columns.paths.map((_, column) => createHeadingCells(columns, column, 'columnSpan')[level]),
    ]),
    body: values.map((figures, row) => [
      ...createHeadingCells(rows, row, 'rowSpan'),
      ...figures.map(({ text }) => ({ text, mark: drawMark() })),
    ]),
    labelColumnCount: labelHeadings.length,
    pageBreak,
  })
  if (hasMarks)
    for (const [index, note] of random.sample(NOTES, 2).entries()) writeParagraph(draft, [`${index + 1} ${note}`])

  writeFooters(draft, subject.caption)

  const positions = values.flatMap((figures, row) => figures.map((_, column) => [row, column] as const))
  return random.sample(positions, QUESTION_COUNT).map(([row, column]) => {
    const paths = [rows.paths[row]!, columns.paths[column]!]
    const answerable = !random.bernoulli(UNANSWERABLE_SHARE)
    if (!answerable) {
      const axis = random.integer(0, 1)
      const level = random.integer(0, paths[axis]!.length - 1)
      paths[axis] = paths[axis]!.with(level, [rows, columns][axis]!.absent[level]!)
    }
    const question = phraseCellQuestion(draft, subject.measure, paths[0]!, paths[1]!)
    const page = pageBreak !== undefined && row >= pageBreak ? 2 : 1
    return answerable
      ? { question, answerable, answers: values[row]![column]!.answers, pages: [page] }
      : { question, answerable, answers: [], pages: [] }
  })
}

function drawRows({ random }: Draft, { rows, groups }: TableSubject): Axis {
  const labels = random.shuffle(rows.slice(1)).map((pattern) => expandPattern(pattern, random))
  if (random.bernoulli(0.6)) return createAxis([labels.slice(0, random.integer(6, 8))])
  const headings = uniq(range(20).map(() => expandPattern(groups[1]!, random)))
  return createAxis([headings.slice(0, random.integer(3, 4)), labels.slice(0, random.integer(3, 4))])
}

function drawColumns({ random, conventions }: Draft, { columns }: TableSubject): Axis {
  const year = new Date(conventions.today).getUTCFullYear()
  const step = random.pick([-1, 1])
  const drawYears = (count: number): string[] => range(count).map((index) => String(year + step * index))
  const names = random.shuffle(columns)
  const twoLevels = [drawYears(3), names.slice(0, 3)]
  const years = [drawYears(random.integer(3, 5))]
  return createAxis(random.pick([years, years, years, [names], twoLevels, twoLevels.toReversed()]))
}

/** Every combination of the headings of `levels`, except for each level's first heading, which is absent. */
function createAxis(levels: string[][]): Axis {
  return {
    absent: levels.map(([first]) => first!),
    paths: levels.reduce<string[][]>(
      (paths, headings) => paths.flatMap((path) => headings.slice(1).map((heading) => [...path, heading])),
      [[]],
    ),
  }
}

/** The heading cells of one row or column. An outer heading is merged across all that share it. */
function createHeadingCells({ paths }: Axis, index: number, spanName: 'rowSpan' | 'columnSpan'): MergedRow {
  return paths[index]!.map((text, level) => {
    if (level === paths[index]!.length - 1) return { text }
    if (paths[index - 1]?.[level] === text) return undefined
    return { text, [spanName]: paths.filter((path) => path[level] === text).length }
  })
}

function drawFigure(draft: Draft, { value, isSigned }: TableSubject, negativeFormat: string): Value {
  const figure = drawUniqueValue(draft, value)
  if (!isSigned || !draft.random.bernoulli(NEGATIVE_SHARE)) return figure
  const text = negativeFormat.replace('N', figure.text)
  return { text, answers: uniq([text, `-${figure.text}`]) }
}

function phraseCellQuestion({ random }: Draft, measure: string, row: string[], column: string[]): string {
  const year = column.find((heading) => /^\d+$/.test(heading))
  const name = column.find((heading) => heading !== year)?.toLowerCase()
  const label = random.bernoulli(0.5) ? row.at(-1)!.toLowerCase() : row.at(-1)!
  const parts: Record<string, string> = {
    m: measure,
    r: row.length > 1 ? random.pick([`${label} at ${row[0]}`, `${row[0]} ${label}`]) : label,
    c: name ?? year!,
  }
  const question = random.pick(name ? NAME_TEMPLATES : YEAR_TEMPLATES).replace(/\{(\w)\}/g, (_, key) => parts[key]!)
  return name && year ? question.replace(/\??$/, (mark) => ` in ${year}${mark}`) : question
}
