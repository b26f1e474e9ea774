import { z } from 'zod'

export const awsSettings = z.object({
  endpoint: z
    .string()
    .trim()
    .regex(
      /^[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$/,
      "It is a SageMaker endpoint's name; a URL belongs in AWS_ENDPOINT_URL_SAGEMAKER_RUNTIME",
    )
    .optional()
    .describe('The name of a SageMaker endpoint that runs the large models, instead of this machine.'),
})
