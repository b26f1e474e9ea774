import sharp from 'sharp'
import { createCloudEncoders } from '../../functions/wiring/service.ts'
import { cloudSettings, type Environment } from '../../functions/wiring/settings.ts'
import { readSettings } from '../../packages/core/settings.ts'
import { assertEqual, SkippedCheck } from './check.ts'
import { ANSWER, LINES, QUESTION } from './invoice.ts'

const encoderSettings = cloudSettings.pick({ endpoint: true, encodersFunction: true, pageReader: true })

/** Runs each model once. The encoders reject a non-finite output, which is how a float16 overflow appears. */
export async function checkEncoders(environment: Environment, signal: AbortSignal): Promise<string> {
  const settings = readSettings(encoderSettings, environment)
  if (!settings.endpoint && !settings.encodersFunction) {
    throw new SkippedCheck('Set PINPAGE_ENDPOINT or PINPAGE_ENCODERS_FUNCTION to the name that sst deploy printed.')
  }
  const encoders = createCloudEncoders(settings)
  const options = { signal }
  const question = QUESTION

  await encoders.embedTexts({ texts: LINES }, options)
  const scores = await encoders.rerank({ question, texts: LINES }, options)
  assertEqual("the reranker's best line", LINES[scores.indexOf(Math.max(...scores))], LINES.at(-1))

  const words = LINES.join(' ').split(' ')
  const [reading] = await encoders.readTexts({ question, passages: [words] }, options)
  assertEqual("the text reader's last word", words[reading!.ends.indexOf(Math.max(...reading!.ends))], ANSWER)
  await encoders.generateAnswer({ question, words }, options)

  const image = await sharp({ create: { width: 512, height: 512, channels: 3, background: 'white' } })
    .png()
    .toBuffer()
  const reader = settings.pageReader
  await encoders.embedPage({ image }, options)
  await encoders.readPage(
    { reader, question, features: await encoders.encodePage({ reader, image }, options) },
    options,
  )
  return `Every model ran on the ${(await encoders.describe(options)).device.toUpperCase()}.`
}
