import { capitalize } from 'es-toolkit'
import { LIMITS, READY_SCHEMAS, SCHEMA_LIMITS } from '../../api/client/records.ts'
import { getElement, showErrorToast } from '../dom.ts'
import { CUSTOM_SCHEMA, type GridSettings, QUESTIONS } from './columns.ts'
import { promptSchema } from './schema-dialog.ts'
import { loadSettings, saveSettings } from './storage.ts'

export type ColumnControls = { render(settings: GridSettings): void; removeQuestion(question: string): void }

/** The toolbar that selects the columns. It calls `onChange` after it has stored the settings. */
export function createColumnControls(onChange: () => void): ColumnControls {
  const select = getElement<HTMLSelectElement>('grid-columns')
  const input = getElement<HTMLInputElement>('grid-question')
  const customOption = new Option('Custom schema', CUSTOM_SCHEMA)
  const readyOptions = [...READY_SCHEMAS.keys()].map((name) => new Option(capitalize(name.replace('-', ' ')), name))
  select.append(new Option('Questions', QUESTIONS), ...readyOptions, customOption)

  function changeSettings(changes: Partial<GridSettings>): void {
    try {
      saveSettings({ ...loadSettings(), ...changes })
    } catch (error) {
      showErrorToast(error)
    }
    onChange()
  }

  select.onchange = () => changeSettings({ selection: select.value })
  getElement('grid-schema').onclick = async () => {
    const customSchema = await promptSchema(loadSettings().customSchema)
    if (customSchema) changeSettings({ selection: CUSTOM_SCHEMA, customSchema })
  }
  getElement('grid-add').onsubmit = (event) => {
    event.preventDefault()
    const question = input.value.trim()
    const questions = [...new Set([...loadSettings().questions, question])]
    if (!question) return
    if (question.length > LIMITS.questionCharacters) {
      return showErrorToast(
        `A question has at most ${LIMITS.questionCharacters} characters, received ${question.length}.`,
      )
    }
    if (questions.length > SCHEMA_LIMITS.properties)
      return showErrorToast(`The grid has at most ${SCHEMA_LIMITS.properties} columns.`)
    input.value = ''
    changeSettings({ questions })
  }

  return {
    render({ selection, customSchema }) {
      customOption.disabled = !customSchema
      select.value = selection
      getElement('grid-add').hidden = selection !== QUESTIONS
    },
    removeQuestion(question) {
      changeSettings({ questions: loadSettings().questions.filter((other) => other !== question) })
      select.focus()
    },
  }
}
