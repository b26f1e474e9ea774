import { Argument, Command } from 'commander'
import { MODEL_NAMES, type ModelName } from '../../models/catalog.ts'
import { loadModelSettings } from '../model-settings.ts'
import { print, printJson, reportError, showProgress } from '../output.ts'

/** The models that the default mode uses on a CPU. */
const DEFAULT_MODELS: ModelName[] = ['minilm', 'reranker', 'reader', 't5', 'smolvlm']

export const modelsCommand = new Command('models').description('List the models, or fetch them ahead of need')

modelsCommand
  .command('list', { isDefault: true })
  .description('List the models, and check those that are built')
  .option('--json', 'print a line of JSON for each')
  .action(async ({ json }: { json?: boolean }) => {
    const { listModels } = await import('../../models/inventory.ts')
    const settings = await loadModelSettings()
    for (const model of await listModels(settings)) {
      const { name, state, downloadBytes, licence, role, source } = model
      const size = downloadBytes ? `${Math.round(downloadBytes / 1e6)} MB` : ''
      if (json) printJson(model)
      else
        print(
          [name.padEnd(10), state.padEnd(10), size.padStart(7), licence.padEnd(10), `${role} (${source})`].join('  '),
        )
    }
    if (!json) print('', `Kept in ${settings.models}`)
  })

modelsCommand
  .command('pull')
  .description('Download and build models, so that no later command needs the network')
  .addArgument(
    new Argument('[model...]', 'the models').choices(MODEL_NAMES).default(DEFAULT_MODELS, DEFAULT_MODELS.join(' ')),
  )
  .action(async (names: ModelName[]) => {
    const { pullModel } = await import('../../models/inventory.ts')
    const context = { settings: await loadModelSettings(), onProgress: showProgress }
    for (const name of names) await pullModel(name, context).then(() => print(`${name} is ready`), reportError)
  })
