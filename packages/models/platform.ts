import { release } from 'node:os'
import { PinpageError } from '../core/errors.ts'

// The kernel of macOS 14.
const MIN_DARWIN_VERSION = 23

/** Throws where onnxruntime-node has no build, instead of its own error about a missing file or symbol. */
export function checkPlatform(
  { platform, arch }: Pick<NodeJS.Process, 'platform' | 'arch'> = process,
  kernelVersion = release(),
): void {
  if (platform !== 'darwin' || (arch === 'arm64' && Number.parseInt(kernelVersion, 10) >= MIN_DARWIN_VERSION)) return
  throw new PinpageError(
    'encoders_unavailable',
    `On a Mac, ONNX Runtime requires Apple silicon, an arm64 build of Node, and macOS 14 or later; this is ${arch} on Darwin ${kernelVersion}. Run pinpage in a Linux container, or set PINPAGE_SERVER.`,
    { retryable: false },
  )
}
