import { join } from 'node:path'
import { Argument, Command } from 'commander'
import { showProgress } from '../../packages/cli/output.ts'
import { withTrainingContext } from '../../packages/cli/training-context.ts'
import { writeAdapterExamples } from '../adapter/examples.ts'
import { writeT5Examples } from '../t5/write-examples.ts'
import { writePageProbes } from '../t5/write-page-probes.ts'
import { writeT5Requests } from '../t5/write-requests.ts'
import { writeT5States } from '../t5/write-states.ts'
import { fitCalculationHead } from './calculations.ts'
import { fitKindHead } from './question-kinds.ts'
import { runRefusalExperiment, runSiglipRefusalExperiment } from './refusal.ts'
import { FIT_STEPS, type Step } from './shipped.ts'
import { runSiglipExperiment } from './siglip.ts'

const STEPS: Record<string, Step> = {
  'fit-kind': fitKindHead,
  'fit-calculation': fitCalculationHead,
  ...Object.fromEntries(Object.entries(FIT_STEPS).map(([name, step]) => [`fit-${name}`, step])),
  async fit(context, directories) {
    for (const step of Object.values(FIT_STEPS)) await step(context, directories)
  },
  lessons: (context, directories) => writeAdapterExamples(join(cache, 'lessons.jsonl'), context, directories),
  't5-examples': (context, directories) => writeT5Examples(cache, context, directories),
  't5-states': (context, directories) => writeT5States(cache, context, directories),
  't5-requests': (context, directories) => writeT5Requests(cache, context, directories),
  't5-page-probes': (context, directories) => writePageProbes(cache, context, directories),
  sight: runSiglipExperiment,
  refusal: runRefusalExperiment,
  'sighted-refusal': runSiglipRefusalExperiment,
}

const command = new Command('experiments')
  .description('Fits the shipped heads again, or prints the tables of docs/heads.md.')
  .addArgument(new Argument('<steps...>').choices(Object.keys(STEPS)))
  .requiredOption('--corpus <directory>', 'with train/ and dev/ in it')
  .requiredOption('--generated <directory>', 'that scripts/generate-documents.ts wrote')
  .option('--cache <directory>', 'for cached model outputs', '.cache/experiments')
  .parse()

const { cache, ...directories } = command.opts<{ corpus: string; generated: string; cache: string }>()
await withTrainingContext({ cache, onProgress: showProgress }, async (context) => {
  for (const step of command.args) await STEPS[step]!(context, directories)
})
