import { resolve } from 'node:path'
import { MODEL_NAMES } from '../packages/models/catalog.ts'
import type { Permission } from './access.ts'
import type { Deployment } from './settings.ts'

export type EncoderImage = { uri: $util.Output<string>; repository: aws.ecr.Repository }

/** The variables that locate the encoders, the permission to invoke them, and their error metric. */
export type DeployedEncoders = {
  variables: Record<string, $util.Input<string>>
  /** What `sst deploy` prints, for the smoke test. */
  outputs: Record<string, $util.Input<string>>
  permission: Permission
  failures: { namespace: string; metricName: string; dimensions: Record<string, $util.Input<string>> }
}

// Enough to roll back to, and for an endpoint that still starts instances from the last one.
const RETAINED_IMAGE_COUNT = 5

/** Builds the Dockerfile's target, and pushes it to a repository of the stage's own. */
export async function createImage(
  target: 'cuda' | 'cpu',
  { heads, mode, pageReader, precision }: Deployment,
): Promise<EncoderImage> {
  // SST evaluates the config before it installs any provider, and its bundler hoists a static import.
  const { Image } = await import('@pulumi/docker-build')
  const usesPix2Struct = mode === 'paper' || pageReader === 'pix2struct'
  const models = MODEL_NAMES.filter((name) => name !== 'pix2struct' || usesPix2Struct)
  const repository = new aws.ecr.Repository('encoders', { forceDelete: true })
  const selection = { tagStatus: 'untagged', countType: 'imageCountMoreThan', countNumber: RETAINED_IMAGE_COUNT }
  new aws.ecr.LifecyclePolicy('OldImages', {
    repository: repository.name,
    policy: JSON.stringify({ rules: [{ rulePriority: 1, selection, action: { type: 'expire' } }] }),
  })
  const login = aws.ecr.getAuthorizationTokenOutput({ registryId: repository.registryId })
  const image = new Image('EncodersImage', {
    context: { location: $cli.paths.root, named: heads ? { heads: { location: resolve(heads) } } : undefined },
    dockerfile: { location: `${$cli.paths.root}/infra/Dockerfile` },
    target,
    buildArgs: { MODELS: models.join(' '), PRECISION: precision ?? '' },
    platforms: ['linux/amd64'],
    tags: [$interpolate`${repository.repositoryUrl}:${target}`],
    registries: [{ address: login.proxyEndpoint, username: login.userName, password: $util.secret(login.password) }],
    buildOnPreview: false,
    // An export of its own, since `push` would use OCI's manifest, and SageMaker requires Docker's.
    push: false,
    exports: [{ registry: { push: true, ociMediaTypes: false } }],
  })
  return { uri: $interpolate`${repository.repositoryUrl}@${image.digest}`, repository }
}
