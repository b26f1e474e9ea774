import type { EncoderInfo } from '../../core/ports/encoders.ts'
import type { ModelSettings } from '../settings.ts'
import { computeModelFingerprint } from './fingerprint.ts'

export function describeModels(settings: ModelSettings): EncoderInfo {
  const recipes = {
    minilm: computeModelFingerprint('minilm', settings),
    multilingual: computeModelFingerprint('multilingual', settings),
    siglip: computeModelFingerprint('siglip', settings),
    smolvlm: computeModelFingerprint('smolvlm', settings),
    pix2struct: computeModelFingerprint('pix2struct', settings),
  }
  return { device: settings.device === 'cpu' ? 'cpu' : 'gpu', recipes }
}
