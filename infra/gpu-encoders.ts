import { createArn, createRole } from './access.ts'
import type { DeployedEncoders, EncoderImage } from './image.ts'
import type { Deployment } from './settings.ts'

const VARIANT = 'encoders'

// An instance runs two calls of each kind at once. A higher concurrency means that calls are queued.
const TARGET_CONCURRENCY = 4

/** The encoders on a real-time SageMaker endpoint, which is billed by the hour and never has fewer than one instance. */
export function createGpuEncoders(
  image: EncoderImage,
  { gpuInstance, mostGpus, encoderVariables }: Deployment,
): DeployedEncoders {
  const model = new aws.sagemaker.Model('encoders', {
    executionRoleArn: createEndpointRole(image).arn,
    primaryContainer: { image: image.uri, environment: encoderVariables },
    // The graphs are in the image, so the container that sees every page needs no network.
    enableNetworkIsolation: true,
  })
  const configuration = new aws.sagemaker.EndpointConfiguration('encoders', {
    productionVariants: [
      {
        variantName: VARIANT,
        modelName: model.name,
        instanceType: gpuInstance,
        initialInstanceCount: 1,
        // ONNX Runtime is built for CUDA 13, and an instance's default driver is older.
        inferenceAmiVersion: 'al2023-ami-sagemaker-inference-gpu-4-1',
        containerStartupHealthCheckTimeoutInSeconds: 600,
        routingConfigs: [{ routingStrategy: 'LEAST_OUTSTANDING_REQUESTS' }],
      },
    ],
  })
  const name = `encoders-${$app.name}-${$app.stage}`
  // SageMaker would otherwise create this log group itself, with no expiry.
  const logs = new aws.cloudwatch.LogGroup('EncodersLogs', {
    name: `/aws/sagemaker/Endpoints/${name}`,
    retentionInDays: 30,
  })
  const endpoint = new aws.sagemaker.Endpoint(
    'encoders',
    { name, endpointConfigName: configuration.name },
    { dependsOn: logs },
  )
  configureAutoscaling(endpoint, mostGpus)
  return {
    variables: { PINPAGE_ENDPOINT: endpoint.name },
    outputs: { endpoint: endpoint.name },
    permission: { actions: ['sagemaker:InvokeEndpoint'], resources: [endpoint.arn] },
    failures: {
      namespace: 'AWS/SageMaker',
      metricName: 'Invocation5XXErrors',
      dimensions: { EndpointName: endpoint.name, VariantName: VARIANT },
    },
  }
}

function createEndpointRole({ repository }: EncoderImage): aws.iam.Role {
  return createRole('EncodersRole', 'sagemaker.amazonaws.com', [
    {
      actions: ['ecr:BatchCheckLayerAvailability', 'ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'],
      resources: [repository.arn],
    },
    {
      actions: ['logs:CreateLogGroup', 'logs:CreateLogStream', 'logs:DescribeLogStreams', 'logs:PutLogEvents'],
      resources: [createArn('logs', 'log-group:/aws/sagemaker/Endpoints/encoders-*')],
    },
    // These two actions don't support resource-level permissions.
    { actions: ['ecr:GetAuthorizationToken', 'cloudwatch:PutMetricData'], resources: ['*'] },
  ])
}

function configureAutoscaling(endpoint: aws.sagemaker.Endpoint, maxCapacity: number): void {
  const { serviceNamespace, scalableDimension, resourceId } = new aws.appautoscaling.Target('Encoders', {
    serviceNamespace: 'sagemaker',
    scalableDimension: 'sagemaker:variant:DesiredInstanceCount',
    resourceId: $interpolate`endpoint/${endpoint.name}/variant/${VARIANT}`,
    minCapacity: 1,
    maxCapacity,
  })
  new aws.appautoscaling.Policy('Encoders', {
    serviceNamespace,
    scalableDimension,
    resourceId,
    policyType: 'TargetTrackingScaling',
    targetTrackingScalingPolicyConfiguration: {
      predefinedMetricSpecification: {
        predefinedMetricType: 'SageMakerVariantConcurrentRequestsPerModelHighResolution',
      },
      targetValue: TARGET_CONCURRENCY,
      scaleOutCooldown: 300,
      scaleInCooldown: 600,
    },
  })
}
